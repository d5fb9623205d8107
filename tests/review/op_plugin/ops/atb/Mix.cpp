namespace atb {
void mix(int count) {}
void mixx(long count) {}
}
