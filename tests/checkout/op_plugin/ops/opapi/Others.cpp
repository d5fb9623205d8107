#include "op_plugin/ops/opapi/Factor.h"
#include "op_plugin/OpApiInterface.h"
#include "op_plugin/OpInterface.h"
#include "op_plugin/utils/op_api_common.h"
#include "torch_npu/csrc/core/npu/GetCANNInfo.h"

// The headers of op-plugin 7.1 to 7.3 define this, and later wheels export a function of the same name.
__attribute__((weak)) aclDataType ConvertType(const at::ScalarType dtype)
{
    return at_npu::native::OpPreparation::convert_to_acl_data_type(dtype);
}

// No op calls this. The linker keeps it since the wheel exports one too, but not the function and type that it uses.
TORCH_NPU_API uint32_t OpApiGetTaskQueueEnable()
{
    return c10_npu::option::OptionsManager::GetTaskQueueEnable() + typeid(torch_npu::NPUStorageImpl).hash_code();
}

namespace op_api {

using npu_preparation = at_npu::native::OpPreparation;

at::Tensor npu_fast_gelu(const at::Tensor& self) { return (self * FACTOR).to(at::kHalf); }

at::Tensor npu_twice_the_sums(const at::Tensor& x)
{
    return at_npu::native::custom_ops::npu_fast_gelu(op_api::npu_row_sums(x));
}

at::Tensor npu_pack(const at::Tensor& x, int64_t dst_type)
{
    aclDataType code = c10_npu::GetAclDataType(dst_type);
    at::Tensor y = npu_preparation::apply_tensor(x, x.options().dtype(npu_preparation::convert_to_scalar_type(code)));
    TensorWrapper packed = {y, code};
    // Later wheels call this chip Ascend950.
    if (c10_npu::GetSocVersion() >= c10_npu::SocVersion::Ascend910_95 && check_aclnn_kernel_available("aclnnPackV2")) {
        EXEC_NPU_NO_FORMAT_CHECK_CMD(aclnnPackV2, x, packed);
    } else {
        bool is_recent = IsGteCANNVersion("8.3.RC1") && !IsGteCANNVersion("99.0.0");
        EXEC_NPU_CMD(aclnnPack, x, is_recent, packed);
    }
    return y;
}

std::tuple<at::Tensor&, at::Tensor&> npu_bounds_out(const at::Tensor& x, at::Tensor& low, at::Tensor& high)
{
    npu_preparation::check_tensor({x}, low, x);
    npu_preparation::check_tensor({x}, high, x);
    return {low.copy_(x - 1), high.copy_(x + 1)};
}

at::Tensor& gelu_out(const at::Tensor& self, c10::string_view approximate, at::Tensor& out)
{
    npu_preparation::check_tensor({self}, out, self);
    EXEC_NPU_CMD(aclnnForksGelu, self, out);
    return out;
}

at::Tensor npu_tally_alone(const at::Tensor& x, at::Tensor& total)
{
    return op_plugin::npu_tally(x, total, at::Tensor());
}

at::Tensor npu_hidden(const at::Tensor& x, bool asks) { return asks && IsGteDriverVersion("25.0") ? -x : x.clone(); }

}  // namespace op_api
