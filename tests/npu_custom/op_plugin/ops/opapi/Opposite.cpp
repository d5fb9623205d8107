// A body as such projects write them, on torch_npu's own macro.

#include <torch/types.h>

#include "op_plugin/OpApiInterface.h"
#include "op_plugin/include/npu_cpp_extension.h"

at::Tensor op_api::npu_opposite(const at::Tensor& x)
{
    at::Tensor out = at::empty_like(x);
    EXEC_NPU_CMD_EXT(aclnnNeg, x, out);
    return out;
}
