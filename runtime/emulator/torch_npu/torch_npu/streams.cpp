// What torch_npu does not export of its errors and its streams.

#include "torch_npu/csrc/core/npu/NPUEvent.h"
#include "torch_npu/csrc/core/npu/SecondaryStreamGuard.h"

void warn_(const c10::Warning& warning) { c10::warn(warning); }

namespace c10_npu {

// So NPU_CHECK_ERROR gives the code and CANN's message, and takes no fault for one that can be recovered from.
aclError acl::AclrtPeekAtLastError(aclrtLastErrLevel) { return ACL_ERROR_NONE; }
std::string getDeviceErrorMessage(int) { return ""; }
bool isCannOOM(const std::string&) { return false; }
bool option::OptionsManager::IsCompactErrorOutput() { return false; }

// Asking for the stream drains the task queue.
NPUStatus emptyAllNPUStream(bool)
{
    getCurrentNPUStream().stream();
    return NPU_STATUS_SUCCESS;
}

// An op is only ever called with its device current.
bool IsContextInitialized() { return true; }
bool isDeviceCtxActive(int32_t) { return true; }

NPUStream getCurrentSecondaryStream(c10::DeviceIndex device)
{
    thread_local std::unordered_map<c10::DeviceIndex, NPUStream> streams;
    device = device < 0 ? current_device() : device;
    if (streams.count(device) == 0) {
        streams.emplace(device, getNPUStreamFromPool(device));
    }
    return streams.at(device);
}

SecondaryStreamGuard::~SecondaryStreamGuard()
{
    NPUEvent done;
    done.record(guard_.current_stream());
    done.block(guard_.original_stream());
}

aclError acl::AclrtSynchronizeStreamWithTimeout(aclrtStream stream) { return aclrtSynchronizeStream(stream); }

}  // namespace c10_npu

namespace at_npu::native {

void copy_d2d_by_memcpy(at::Tensor& to, const at::Tensor& from, int64_t count)
{
    const size_t bytes = (count == 0 ? custom_ops::get_storage_size(to) : count) * to.element_size();
    if (bytes > 0 && to.data_ptr() != from.data_ptr()) {
        const aclrtStream stream = c10_npu::getCurrentNPUStream().stream();
        NPU_CHECK_ERROR(
            aclrtMemcpyAsync(to.data_ptr(), bytes, from.data_ptr(), bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    }
}

// Kernels keep the setting that torch_npu's own last launch gave them.
void SetDeterministic(bool) {}

aclError AclDestroyAclOpExecutor(aclOpExecutor* executor)
{
    static const auto destroy =
        reinterpret_cast<aclError (*)(aclOpExecutor*)>(GetOpApiFuncAddr("aclDestroyAclOpExecutor"));
    return destroy == nullptr ? ACL_ERROR_NONE : destroy(executor);
}

}  // namespace at_npu::native
