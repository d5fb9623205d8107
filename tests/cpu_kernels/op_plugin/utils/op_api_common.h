// Takes the place of op-plugin's header, so that generated adapters run on CPU tensors.
// EXEC_NPU_CMD hands its arguments to a Python function, which plays the kernel.

#pragma once

#include <torch/csrc/utils/pybind.h>

#include <ATen/ATen.h>
#include <ATen/ExpandUtils.h>
#include <ATen/NamedTensorUtils.h>
#include <acl/acl_base.h>
#include <pybind11/stl.h>

struct TensorWrapper {
    const at::Tensor& tensor_;
    aclDataType dtype;
};

// Enough dtype codes for the calls that the tests make.
namespace c10_npu {
inline aclDataType GetAclDataType(int64_t code) { return code == 1 ? ACL_INT8 : static_cast<aclDataType>(code - 256); }
}  // namespace c10_npu

namespace op_infer {
inline at::DimVector broadcast_ops_npu_output_size(const at::Tensor& a, const at::Tensor& b)
{
    return at::infer_size_dimvector(a.sizes(), b.sizes());
}
}  // namespace op_infer

namespace op_plugin::utils {}

namespace at_npu::native {
struct OpPreparation {
    // A new tensor holds a value that no test expects, as device memory would.
    static at::Tensor apply_tensor_without_format(at::IntArrayRef size, const at::TensorOptions& options)
    {
        return at::full(size, 77, options);
    }

    static void check_tensor(std::initializer_list<at::Tensor>, at::Tensor& out, at::ScalarType dtype, at::IntArrayRef size)
    {
        TORCH_CHECK(out.scalar_type() == dtype, "wrong dtype for out");
        out.resize_(size);
    }

    static at::ScalarType convert_to_scalar_type(aclDataType dtype) { return dtype == ACL_INT8 ? at::kChar : at::kByte; }

    static bool IsCPUScalar(const at::Tensor& tensor) { return tensor.dim() == 0; }

    static at::Tensor copy_scalar_to_device(const at::Scalar& value, at::ScalarType dtype, at::Device)
    {
        return at::scalar_tensor(value, dtype);
    }
};
}  // namespace at_npu::native

namespace cpu_kernels {
namespace py = pybind11;

// The real macro passes on a type that it does not know as raw bytes, so here that fails to compile.
template <class T>
py::object convert(const T&) = delete;

inline py::object convert(const at::Tensor& tensor) { return py::cast(tensor); }
inline py::object convert(const c10::optional<at::Tensor>& tensor) { return py::cast(tensor.value_or(at::Tensor())); }
inline py::object convert(const TensorWrapper& wrapper) { return py::cast(wrapper.tensor_); }
inline py::object convert(const at::TensorList& tensors) { return py::cast(tensors.vec()); }
inline py::object convert(const at::IntArrayRef& sizes) { return py::cast(sizes.vec()); }
inline py::object convert(const at::ArrayRef<bool>& flags) { return py::cast(std::vector<bool>(flags.begin(), flags.end())); }
inline py::object convert(const at::ScalarType& dtype) { return py::str(c10::toString(dtype)); }
inline py::object convert(const at::Scalar& scalar) { return py::cast(scalar.toDouble()); }
inline py::object convert(char* const& text) { return text ? py::object(py::str(text)) : py::none(); }
inline py::object convert(const bool& flag) { return py::cast(flag); }
inline py::object convert(const int64_t& number) { return py::cast(number); }
inline py::object convert(const double& number) { return py::cast(number); }
inline py::object convert(const int32_t& number) { return py::make_tuple("int32_t", number); }
inline py::object convert(const float& number) { return py::make_tuple("float", number); }
inline py::object convert(const std::nullptr_t&) { return py::none(); }

// As in the real macro, each argument has to be a named value.
template <class... Arguments>
void launch(const char* kernel, Arguments&... arguments)
{
    py::gil_scoped_acquire python;
    py::module_::import("kernels").attr(kernel)(convert(arguments)...);
}
}  // namespace cpu_kernels

#define EXEC_NPU_CMD(kernel, ...) cpu_kernels::launch(#kernel, __VA_ARGS__)
#define OPS_ERROR(code) ""
