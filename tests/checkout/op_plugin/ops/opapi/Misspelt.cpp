#include "op_plugin/OpApiInterface.h"
#include "op_plugin/utils/op_api_common.h"

namespace op_api {

at::Tensor npu_misspelt(const at::Tensor& x) { return x.clnoe(); }

}  // namespace op_api
