// A binding hands its kernels bare pointers. So in a host build, the runtime is told of the tensors that exist while
// its op runs, and can then hold each pointer to its tensor. Only binding.cpp includes this, after binding.h.

#pragma once

#include <set>

#include <ATen/EmptyTensor.h>
#include <ATen/record_function.h>

#include "opgen/soc.h"
#include "torch_npu/csrc/core/NPUStorageImpl.h"
#include "torch_npu/csrc/core/npu/NPUCachingAllocator.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

#pragma GCC visibility push(hidden)
namespace opgen {

using NamedTensors = std::vector<std::pair<std::string, at::Tensor>>;

// An internal format pads a tensor out to its whole storage.
inline size_t bytes_spanned(const at::Tensor& tensor)
{
    const auto& layout = static_cast<torch_npu::NPUStorageImpl*>(tensor.storage().unsafeGetStorageImpl())->npu_desc_;
    if (layout.storage_sizes_ != layout.base_sizes_) {
        return tensor.storage().nbytes() - tensor.storage_offset() * tensor.itemsize();
    }
    return at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize());
}

// Lasts for one call of an op, or of the backward of a torch::autograd::Function.
class WatchedCall : public at::ObserverContext {
public:
    explicit WatchedCall(const NamedTensors& tensors) : device_(tensors.front().second.device().index())
    {
        // torch_npu has no allocator to attach to before its first tensor.
        [[maybe_unused]] static const bool is_attached =
            (c10_npu::NPUCachingAllocator::attachAllocatorTraceTracker(track), true);
        drain();
        cann_function<void(bool)>("opgenHostEnterBinding")(at::globalContext().deterministicAlgorithms());
        for (const auto& [name, tensor] : tensors) {
            note("", tensor.storage().data(), tensor.storage().nbytes());
            if (tensor.numel() > 0) {
                note(name.c_str(), tensor.const_data_ptr(), bytes_spanned(tensor));
            }
        }
    }

    ~WatchedCall() override
    {
        drain();
        cann_function<void()>("opgenHostLeaveBinding")();
    }

private:
    // Memory is handed out again while launches are queued, so none may run with another call's tensors.
    void drain() const
    try {
        c10_npu::getCurrentNPUStream(device_).stream();
    } catch (const std::exception&) {
        // The runtime raises a launch's fault again at the next read or wait.
    }

    static void note(const char* name, const void* data, size_t bytes)
    {
        static const auto tell = cann_function<void(const char*, const void*, size_t)>("opgenHostNoteTensor");
        tell(name, data, bytes);
    }

    static void track(const c10_npu::NPUCachingAllocator::TraceEntry& event)
    {
        if (event.action_ == event.ALLOC || event.action_ == event.FREE_REQUESTED) {
            note("", reinterpret_cast<void*>(event.addr_), event.action_ == event.ALLOC ? event.size_ : 0);
        }
    }

    c10::DeviceIndex device_;
};

inline void collect(NamedTensors& tensors, const std::string& name, const c10::IValue& value)
{
    if (value.isList()) {
        const auto items = value.toListRef();
        for (size_t index = 0; index < items.size(); ++index) {
            collect(tensors, c10::str(name, "[", index, "]"), items[index]);
        }
    } else if (value.isTensor() && value.toTensor().has_storage()) {
        // A fake tensor's storage is on Meta.
        if (value.toTensor().storage().device().is_privateuseone()) {
            tensors.emplace_back(name, value.toTensor());
        }
    }
}

inline bool may_launch_kernels(const at::RecordFunction& call)
{
    static const auto names = [] {
        std::set<std::string, std::less<>> found;
        for (const Entry& entry : entries()) {
            for (const std::string& name : entry.has_kernels ? entry.names : std::vector<std::string>()) {
                found.insert(name.substr(0, name.find('.')));
            }
        }
        return found;
    }();
    const bool is_backward = call.scope() == at::RecordScope::BACKWARD_FUNCTION;
    return is_backward ? std::strstr(call.name(), "CppNode<") != nullptr : names.count(call.name()) > 0;
}

// An observer sees a call whatever key the body has, where a kernel of ours would see only those below it.
inline std::unique_ptr<at::ObserverContext> watch(const at::RecordFunction& call)
{
    if (!may_launch_kernels(call) || cann_function<void()>("opgenHostLeaveBinding") == nullptr) {
        return nullptr;
    }
    const auto schema = call.operator_schema();
    NamedTensors tensors;
    for (size_t index = 0; index < call.inputs().size(); ++index) {
        collect(
            tensors, schema ? schema->arguments()[index].name() : c10::str("grads[", index, "]"), call.inputs()[index]);
    }
    return tensors.empty() ? nullptr : std::make_unique<WatchedCall>(tensors);
}

inline const at::CallbackHandle kWatcher = at::addGlobalCallback(
    at::RecordFunctionCallback(watch).needsInputs(true).scopes(
        {at::RecordScope::FUNCTION, at::RecordScope::BACKWARD_FUNCTION}));

}  // namespace opgen
#pragma GCC visibility pop
