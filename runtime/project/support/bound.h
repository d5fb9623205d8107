// The kernels that a package gives to an op of another library, which is called its owner.

#pragma once

#include <vector>

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/functorch/BatchedTensorImpl.h>

#include "opgen/registry.h"

#pragma GCC visibility push(hidden)
namespace opgen {

// The keys under which calls on an NPU arrive, other than `key` itself. In torch 2.7, the tensors of torch.func forget
// that they are on an NPU, so autograd takes them for those of no device, or of a CPU tensor beside them.
inline std::vector<c10::DispatchKey> stray_keys(c10::DispatchKey key)
{
    const bool is_forgotten =
        !at::functorch::kKeysToPropagateToWrapper.has_backend(c10::BackendComponent::PrivateUse1Bit);
    if (key == c10::DispatchKey::AutogradPrivateUse1 && is_forgotten) {
        return {c10::DispatchKey::AutogradOther, c10::DispatchKey::AutogradCPU};
    }
    return {};
}

// Runs the kernel that one of the package's ops has for the same key. As it has no C++ signature, it cannot clash with
// the owner's kernels, which may take a std::vector where ours take a TensorList.
//
// The owner may register its kernels after the op is defined, so they are looked for at each call.
class BoundKernel : public c10::OperatorKernel {
public:
    BoundKernel(c10::OperatorHandle own, c10::DispatchKey key, BoxedFunction* fallback)
        : own_(own), key_(key), fallback_(fallback)
    {
    }

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack)
    {
        using c10::DispatchKey;
        if (key_ == DispatchKey::PrivateUse1) {
            // If the owner does not count the writes to a tensor, the package's op does.
            const bool counts = own_.schema().is_mutable() && !has_kernel(op, DispatchKey::ADInplaceOrView);
            own_.redispatchBoxed(counts ? keys.add(DispatchKey::ADInplaceOrView) : keys, stack);
        } else if (
            key_ != DispatchKey::AutogradPrivateUse1 &&
            !is_any_on_npu(torch::jit::last(*stack, op.schema().arguments().size()))) {
            run_as_if_unbound(op, keys, stack);
        } else if (fallback_ == nullptr) {
            own_.redispatchBoxed(keys, stack);
        } else if (has_kernel(op, DispatchKey::Autograd)) {
            op.callBoxedForDispatchKey(DispatchKey::Autograd, *stack);
        } else {
            fallback_(op, keys, stack);
        }
    }

private:
    static bool has_kernel(const c10::OperatorHandle& op, c10::DispatchKey key)
    {
        return op.hasKernelForDispatchKey(key) && !op.isKernelFallthroughKernel(key);
    }

    static bool is_any_on_npu(c10::ArrayRef<c10::IValue> values)
    {
        return std::any_of(values.begin(), values.end(), [](const c10::IValue& value) {
            return value.isList()
                       ? is_any_on_npu(value.toListRef())
                       : value.isTensor() && value.toTensor().defined() && value.toTensor().device().is_privateuseone();
        });
    }

    // A call for another device has come under a stray key. It gets the kernel that the dispatcher would have chosen.
    void run_as_if_unbound(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) const
    {
        using c10::DispatchKey;
        const bool has_backend = op.hasKernelForAnyDispatchKey(c10::getBackendKeySetFromAutograd(key_)) ||
                                 op.hasKernelForDispatchKey(DispatchKey::CompositeExplicitAutograd);
        if (!has_backend && has_kernel(op, DispatchKey::CompositeImplicitAutograd)) {
            op.callBoxedForDispatchKey(DispatchKey::CompositeImplicitAutograd, *stack);
        } else if (has_kernel(op, DispatchKey::Autograd)) {
            op.callBoxedForDispatchKey(DispatchKey::Autograd, *stack);
        } else if (op.hasKernelForDispatchKey(DispatchKey::Autograd)) {
            op.redispatchBoxed(keys & c10::after_autograd_keyset, stack);
        } else {
            // torch's fallback is the same for every device, and is reached through a key that has no kernel.
            op.callBoxedForDispatchKey(DispatchKey::AutogradLazy, *stack);
        }
    }

    c10::OperatorHandle own_;
    c10::DispatchKey key_;
    BoxedFunction* fallback_;
};

}  // namespace opgen
#pragma GCC visibility pop
