#define LANES 8
