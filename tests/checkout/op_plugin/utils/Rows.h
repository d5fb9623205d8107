#pragma once

#include <ATen/ATen.h>

namespace op_infer {

extern const int64_t ROW_DIM;

c10::SmallVector<int64_t, 8> one_per_row(const at::Tensor& x);

// No file defines this.
int64_t row_count(const at::Tensor& x);

}  // namespace op_infer
