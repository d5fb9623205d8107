// What torch_npu does not export about how a tensor is laid out on the NPU.

#include "torch_npu/csrc/core/NPUBridge.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/framework/FormatHelper.h"
#include "torch_npu/csrc/framework/StorageDescHelper.h"
#include "torch_npu/csrc/framework/utils/NpuUtils.h"

namespace torch_npu {

NPUStorageImpl* NPUBridge::GetNpuStorageImpl(c10::StorageImpl* storage)
{
    return static_cast<NPUStorageImpl*>(storage);
}

NPUStorageImpl* NPUBridge::GetNpuStorageImpl(const at::Tensor& tensor)
{
    return GetNpuStorageImpl(tensor.storage().unsafeGetStorageImpl());
}

NPUStorageDesc& NPUBridge::GetNpuStorageImplDesc(const at::Tensor& tensor)
{
    TORCH_CHECK(utils::is_npu(tensor), "expected a tensor on an NPU, but it is on ", tensor.device());
    return GetNpuStorageImpl(tensor)->npu_desc_;
}

}  // namespace torch_npu

namespace at_npu::native {

using torch_npu::NPUBridge;

aclFormat FormatHelper::GetFormat(const at::Tensor& tensor)
{
    return NPUBridge::GetNpuStorageImplDesc(tensor).npu_format_;
}

aclFormat FormatHelper::GetBaseFormat(aclFormat format)
{
    switch (format) {
        case ACL_FORMAT_NCHW:
        case ACL_FORMAT_NC1HWC0:
        case ACL_FORMAT_FRACTAL_Z:
            return ACL_FORMAT_NCHW;
        case ACL_FORMAT_NCDHW:
        case ACL_FORMAT_NDHWC:
        case ACL_FORMAT_NDC1HWC0:
        case ACL_FRACTAL_Z_3D:
            return ACL_FORMAT_NCDHW;
        case ACL_FORMAT_NHWC:
            return ACL_FORMAT_NHWC;
        default:
            return ACL_FORMAT_ND;
    }
}

aclFormat FormatHelper::GetBaseFormat(const at::Tensor& tensor) { return GetBaseFormat(GetFormat(tensor)); }
bool FormatHelper::IsBaseFormatType(aclFormat format) { return GetBaseFormat(format) == format; }
bool FormatHelper::IsBaseFormatType(const at::Tensor& tensor) { return IsBaseFormatType(GetFormat(tensor)); }

bool FormatHelper::IsPadded(const at::Tensor* tensor)
{
    return !IsBaseFormatType(*tensor) && GetFormat(*tensor) != ACL_FORMAT_NDHWC;
}

bool FormatHelper::IsOpInputBaseFormat(const at::Tensor& tensor)
{
    return !torch_npu::utils::is_npu(tensor) || IsBaseFormatType(tensor);
}

bool FormatHelper::IsOpInputBaseFormat(const c10::optional<at::Tensor>& tensor)
{
    return !tensor || IsOpInputBaseFormat(*tensor);
}

bool FormatHelper::IsOpInputBaseFormat(const at::ITensorListRef& tensors)
{
    for (const at::Tensor& tensor : tensors) {
        if (!IsOpInputBaseFormat(tensor)) {
            return false;
        }
    }
    return true;
}

bool FormatHelper::IsOpInputBaseFormat(const at::TensorList& tensors)
{
    return IsOpInputBaseFormat(at::ITensorListRef(tensors));
}

bool FormatHelper::IsOpInputBaseFormat(const c10::optional<at::TensorList>& tensors)
{
    return !tensors || IsOpInputBaseFormat(*tensors);
}

bool FormatHelper::IsOpInputBaseFormat(const c10::List<c10::optional<at::Tensor>>& tensors)
{
    const auto is_base = [](const c10::optional<at::Tensor>& tensor) { return IsOpInputBaseFormat(tensor); };
    return std::all_of(tensors.begin(), tensors.end(), is_base);
}

bool StorageDescHelper::MetaDataAreMatch(const at::Tensor* tensor)
{
    const auto& stored = NPUBridge::GetNpuStorageImplDesc(*tensor);
    return tensor->sizes().equals(stored.base_sizes_) && tensor->strides().equals(stored.base_strides_);
}

void StorageDescHelper::SetDesc(
    at::Tensor& tensor,
    const c10::IntArrayRef& size,
    const c10::IntArrayRef& storage_size,
    const c10::IntArrayRef& strides,
    aclFormat format)
{
    const bool is_3d = FormatHelper::GetBaseFormat(format) == ACL_FORMAT_NCDHW;
    if (size.size() == 4 && (format == ACL_FORMAT_ND || is_3d)) {
        format = ACL_FORMAT_NCHW;
    }
    // The arguments may be views of the description that is replaced.
    torch_npu::NPUStorageDesc stored;
    stored.data_type_ = tensor.dtype();
    stored.base_sizes_ = size;
    stored.base_strides_ = strides;
    stored.storage_sizes_ = storage_size;
    stored.origin_format_ = FormatHelper::GetBaseFormat(format);
    stored.npu_format_ = format;
    NPUBridge::GetNpuStorageImplDesc(tensor) = stored;
}

void StorageDescHelper::SetDesc(at::Tensor& tensor, const c10::IntArrayRef& size, const c10::IntArrayRef& strides)
{
    SetDesc(tensor, size, size, strides, size.size() == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND);
}

// Whether the tensor is its storage as that was allocated, which is all that an `acl_op` kernel can take.
bool NpuUtils::check_match(const at::Tensor* tensor)
{
    return tensor->is_contiguous() && StorageDescHelper::MetaDataAreMatch(tensor) &&
           (tensor->storage_offset() == 0 || !FormatHelper::IsPadded(tensor));
}

at::Tensor NpuUtils::format_contiguous(const at::Tensor& tensor)
{
    if (!tensor.is_contiguous()) {
        return tensor.contiguous();
    }
    return check_match(&tensor) ? tensor : at::empty(tensor.sizes(), tensor.options()).copy_(tensor);
}

at::Tensor NpuUtils::format_contiguous_add_copy_optimize(const at::Tensor& tensor) { return format_contiguous(tensor); }
void NpuUtils::format_fresh_view(at::Tensor& view, const at::Tensor& values) { view.copy_(values); }

void NpuUtils::check_1d(const at::Tensor& tensor, const char* argument, const char* function)
{
    TORCH_CHECK(
        tensor.dim() == 1, function, ": expected ", argument, " to have 1 dimension, but it has ", tensor.dim());
}

int64_t OpPreparation::get_tensor_npu_format(const at::Tensor& tensor) { return get_npu_format(tensor); }

c10::SmallVector<int64_t, 5> OpPreparation::get_tensor_desc_base_sizes(const at::Tensor& tensor)
{
    return NPUBridge::GetNpuStorageImplDesc(tensor).base_sizes_;
}

at::Tensor OpPreparation::cast_to_ori_format(const at::Tensor& tensor)
{
    return npu_format_cast(tensor, NPUBridge::GetNpuStorageImplDesc(tensor).origin_format_);
}

at::Tensor& OpPreparation::cast_to_ori_format(at::Tensor& tensor)
{
    return custom_ops::npu_format_cast_(tensor, NPUBridge::GetNpuStorageImplDesc(tensor).origin_format_);
}

at::Tensor OpPreparation::CastBackToOriFormat(const at::Tensor& tensor) { return cast_to_ori_format(tensor); }
at::Tensor& OpPreparation::CastBackToOriFormat(at::Tensor& tensor) { return cast_to_ori_format(tensor); }
int64_t NPUNativeFunctions::get_storage_size(const at::Tensor& tensor) { return custom_ops::get_storage_size(tensor); }

}  // namespace at_npu::native
