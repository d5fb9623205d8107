// For a package, what a fork's adapters get from op-plugin: wrappers, and questions about kernels, CANN and formats.

#pragma once

#define OPGEN_NPU

#include "opgen/aclnn.h"
#include "opgen/npu_dtypes.h"
#include "opgen/npu_machine.h"
#include "torch_npu/csrc/aten/CustomFunctions.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"

constexpr int64_t FP4_IN_INT8 = 2;

// These two are laid out as torch_npu's, whose conversions read them.
struct TensorWrapper {
    const at::Tensor& tensor_;
    aclDataType dtype;
};

struct TensorListWrapper {
    const at::TensorList& tensor_list_;
    aclDataType dtype;
};

struct aclTensor;
struct aclTensorList;
#pragma GCC visibility push(default)
aclTensor* ConvertType(const TensorWrapper& wrapper);
aclTensorList* ConvertType(const TensorListWrapper& wrapper);
#pragma GCC visibility pop

namespace opgen {

// The dtype that an op's integer code gives to a tensor. With no code, the tensor keeps its own.
inline aclDataType wrapped_dtype(const at::Tensor& tensor, c10::optional<int64_t> code)
{
    using at_npu::native::OpPreparation;
    if (!tensor.defined()) {
        return ACL_DT_UNDEFINED;
    }
    if (!code) {
        return OpPreparation::convert_to_acl_data_type(tensor.scalar_type());
    }
    const aclDataType dtype = c10_npu::GetAclDataType(*code);
    TORCH_CHECK(
        tensor.element_size() == OpPreparation::GetAclDataTypeItemSize(dtype), "a tensor of ", tensor.scalar_type(),
        " cannot be read as the dtype with the code ", *code, ", whose items have another size");
    return dtype;
}

}  // namespace opgen

inline TensorWrapper make_wrapper(const at::Tensor& tensor, c10::optional<int64_t> code)
{
    return {tensor, opgen::wrapped_dtype(tensor, code)};
}

inline TensorListWrapper make_wrapper(const at::TensorList& tensors, c10::optional<int64_t> code)
{
    return {tensors, opgen::wrapped_dtype(tensors.empty() ? at::Tensor() : tensors.front(), code)};
}

inline bool check_aclnn_kernel_available(const std::string& kernel) { return opgen::has_kernel(kernel); }

inline int64_t at_npu::native::OpPreparation::get_tensor_npu_format(const at::Tensor& tensor)
{
    return get_npu_format(tensor);
}

namespace op_plugin::utils {

#define OPGEN_CANN_TEST(suffix, version)                             \
    inline bool is_gte_cann_version_##suffix()                       \
    {                                                                \
        static const bool holds = IsGteCANNVersion(version, "CANN"); \
        return holds;                                                \
    }

OPGEN_CANN_TEST(810rc1, "8.1.RC1")
OPGEN_CANN_TEST(820rc1, "8.2.RC1")
OPGEN_CANN_TEST(830rc1, "8.3.RC1")
OPGEN_CANN_TEST(850alpha003, "8.5.0.alpha003")
OPGEN_CANN_TEST(850, "8.5.0")
OPGEN_CANN_TEST(851, "8.5.1")
OPGEN_CANN_TEST(900, "9.0.0")
OPGEN_CANN_TEST(910, "9.1.0")
OPGEN_CANN_TEST(920, "9.2.0")

#undef OPGEN_CANN_TEST

inline bool is_nz_format(const at::Tensor& tensor)
{
    return at_npu::native::get_npu_format(tensor) == ACL_FORMAT_FRACTAL_NZ;
}

// Whether a product has only its weight in NZ, and ranks for which this chip has a kernel.
inline bool is_nd_nz_format(const at::Tensor& x, const at::Tensor& weight)
{
    const bool takes_batches = c10_npu::GetSocVersion() > c10_npu::SocVersion::Ascend910_9362;
    return is_nz_format(weight) && !is_nz_format(x) && x.dim() == weight.dim() &&
           (x.dim() == 2 || (x.dim() == 3 && takes_batches));
}

// A quantized product's group sizes along m, n and k, as the one number that its kernel takes.
inline int64_t check_and_get_group_size(at::IntArrayRef sizes)
{
    constexpr int kBits = 16;
    TORCH_CHECK(sizes.empty() || sizes.size() == 3, "expected three group sizes or none, but got ", sizes);
    int64_t packed = 0;
    for (const int64_t size : sizes) {
        TORCH_CHECK(size >> kBits == 0, "a group size is from 0 to 65535, but got ", sizes);
        packed = packed << kBits | size;
    }
    return packed;
}

}  // namespace op_plugin::utils
