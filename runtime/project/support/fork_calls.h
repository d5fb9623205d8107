// What a fork's wrapper does because torch_npu's autograd does not. That gives new history, and a new version, only
// to the `self` of an in-place op with a derivative.

#pragma once

#include <ATen/core/grad_mode.h>

#include "overlap.h"
#include "tensors.h"

#pragma GCC visibility push(hidden)
namespace opgen {

// Refuses a call after which backward would go through the old value of what the op writes. No gradient is meant to
// flow from `sources` to `buffers`. Both kinds get a new version, so that autograd notices if it has saved one, and
// an inference tensor is refused outside inference mode.
inline void write_untracked(
    const char* op,
    std::initializer_list<Argument> written,
    std::initializer_list<Argument> buffers,
    std::initializer_list<Argument> sources)
{
    const auto refuse_gradients = [&](const Argument& target, const Argument& source) {
        for (const at::Tensor& tensor : source.tensors) {
            TORCH_CHECK(
                !(tensor.defined() && tensor.requires_grad() && at::GradMode::is_enabled()), op, " writes ",
                target.name, ", to which torch_npu's autograd gives no new history, but ", source.name,
                " requires grad. Call it under torch.no_grad(), or with detached tensors");
        }
    };
    const auto can_have_gradient = [](const at::Tensor& tensor) {
        return tensor.defined() && (tensor.is_floating_point() || tensor.is_complex());
    };
    for (const Argument& target : written) {
        if (std::any_of(target.tensors.begin(), target.tensors.end(), can_have_gradient)) {
            for (const Argument& source : sources) {
                refuse_gradients(target, source);
            }
        }
    }
    for (const auto& targets : {written, buffers}) {
        for (const Argument& target : targets) {
            refuse_gradients(target, target);
            for (const at::Tensor& tensor : target.tensors) {
                if (tensor.defined()) {
                    tensor.unsafeGetTensorImpl()->bump_version();
                }
            }
        }
    }
}

// A formula passes an absent tensor on as an optional that holds an undefined one.
inline bool holds_undefined(const c10::optional<at::Tensor>& tensor) { return tensor && !tensor->defined(); }

}  // namespace opgen
#pragma GCC visibility pop
