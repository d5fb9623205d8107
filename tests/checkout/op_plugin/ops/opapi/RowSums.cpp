#include "op_plugin/OpApiInterface.h"
#include "op_plugin/utils/op_api_common.h"

namespace op_api {

using npu_preparation = at_npu::native::OpPreparation;

at::Tensor npu_row_sums(const at::Tensor& self)
{
    TORCH_CHECK(self.dim() > 0, "a scalar has no rows", OPS_ERROR(ErrCode::PARAM));
    at::Tensor sums = npu_preparation::apply_tensor_without_format(self, op_infer::one_per_row(self));
    at::IntArrayRef dims(op_infer::ROW_DIM);
    bool keeps_dims = false;
    at::ScalarType dtype = self.scalar_type();
    EXEC_NPU_CMD(aclnnReduceSum, self, dims, keeps_dims, dtype, sums);
    return sums;
}

// One function that cannot be linked leaves the others of its file usable.
at::Tensor npu_unlinked(const at::Tensor& x) { return x * op_infer::row_count(x); }

}  // namespace op_api
