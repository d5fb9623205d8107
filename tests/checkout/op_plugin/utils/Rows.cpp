#include "op_plugin/utils/Rows.h"

namespace op_infer {

c10::SmallVector<int64_t, 8> one_per_row(const at::Tensor& x) { return {x.sizes().begin(), x.sizes().end() - 1}; }

}  // namespace op_infer
