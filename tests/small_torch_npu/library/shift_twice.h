inline int64_t shift_twice(int64_t x) { return npu_shift(npu_shift(x)); }
