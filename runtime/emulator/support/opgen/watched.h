// A binding hands its kernels bare pointers. So in a host build, the runtime is told of the tensors that its op gets
// and allocates, and can then hold each pointer to its tensor. Only binding.cpp includes this, after binding.h.

#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include "opgen/soc.h"
#include "torch_npu/csrc/core/npu/NPUCachingAllocator.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

#pragma GCC visibility push(hidden)
namespace opgen {

// Lasts for one call of an op.
class WatchedCall {
public:
    WatchedCall(const c10::FunctionSchema& schema, at::ArrayRef<c10::IValue> arguments)
    {
        static const bool is_attached = (c10_npu::NPUCachingAllocator::attachAllocatorTraceTracker(allocated), true);
        static_cast<void>(is_attached);
        for (size_t index = 0; index < arguments.size(); ++index) {
            collect(schema.arguments()[index].name(), arguments[index]);
        }
        drain();
        cann_function<void(bool)>("opgenHostEnterBinding")(at::globalContext().deterministicAlgorithms());
        for (const auto& [name, tensor] : tensors_) {
            note(name.c_str(), tensor.storage().mutable_data(), tensor.storage().nbytes());
        }
    }

    WatchedCall(const WatchedCall&) = delete;
    ~WatchedCall() { cann_function<void()>("opgenHostLeaveBinding")(); }

    // Memory is handed out again while launches are queued, so none may run with another call's tensors.
    void drain() const
    {
        for (const auto& [name, tensor] : tensors_) {
            c10_npu::getCurrentNPUStream(tensor.device().index()).stream();
        }
    }

    static bool is_possible() { return cann_function<void()>("opgenHostLeaveBinding") != nullptr; }

private:
    static void note(const char* name, void* data, size_t bytes)
    {
        static const auto tell = cann_function<void(const char*, void*, size_t)>("opgenHostNoteTensor");
        tell(name, data, bytes);
    }

    static void allocated(const c10_npu::NPUCachingAllocator::TraceEntry& event)
    {
        if (event.action_ == event.ALLOC) {
            note("", reinterpret_cast<void*>(event.addr_), event.size_);
        }
    }

    void collect(const std::string& name, const c10::IValue& value)
    {
        if (value.isList()) {
            const auto items = value.toListRef();
            for (size_t index = 0; index < items.size(); ++index) {
                collect(c10::str(name, "[", index, "]"), items[index]);
            }
        } else if (value.isTensor() && value.toTensor().has_storage() && value.toTensor().is_privateuseone()) {
            tensors_.emplace_back(name, value.toTensor());
        }
    }

    std::vector<std::pair<std::string, at::Tensor>> tensors_;
};

// A kernel for BackendSelect, which every call passes just before the binding's own.
inline void watch(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
{
    keys = keys & c10::DispatchKeySet(c10::DispatchKeySet::FULL_AFTER, c10::DispatchKey::BackendSelect);
    if (keys.highestBackendKey() != c10::BackendComponent::PrivateUse1Bit || !WatchedCall::is_possible()) {
        return op.redispatchBoxed(keys, stack);
    }
    const WatchedCall call(op.schema(), torch::jit::last(*stack, op.schema().arguments().size()));
    op.redispatchBoxed(keys, stack);
    call.drain();
}

inline bool watch_all()
{
    for (const Entry& entry : entries()) {
        for (const std::string& name : entry.has_kernels ? entry.names : std::vector<std::string>()) {
            const std::string space = name.substr(0, name.find("::"));
            (new torch::Library(torch::Library::IMPL, space, c10::DispatchKey::BackendSelect, __FILE__, __LINE__))
                ->impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<watch>());
        }
    }
    return true;
}

inline const bool kAreWatched = watch_all();

}  // namespace opgen
#pragma GCC visibility pop
