#error no test asks for this op

namespace op_api {

at::Tensor npu_unwanted(const at::Tensor& x) { return x; }

}  // namespace op_api
