constexpr int kWidth = 8;
