// What the ops' registrations are made of. The definitions are in library.cpp, which an edit to an op leaves as it is.

#pragma once

#include <torch/library.h>

#include "opgen/aclnn.h"
#include "opgen/overlap.h"
#include "opgen/registry.h"
#include "opgen/shapes.h"
#include "opgen/soc.h"
#include "opgen/tensors.h"
#include "opgen/truth.h"

namespace opgen {

// The NPU that all of an op's tensors are on, if it was given any. Of tensors that may be anywhere, the first on one.
c10::optional<at::Device> common_device(const char* op, std::initializer_list<Argument> arguments);

// A contiguous tensor, as the adapter allocates, whatever the strides of the inputs.
at::Tensor empty_meta(const Shape& size, at::ScalarType dtype);
void resize_meta(const at::Tensor& out, const Shape& size, at::ScalarType dtype);

// Backward through the op raises an error that names it.
torch::CppFunction no_derivative();
BoxedFunction* no_derivative_fallback();

// Lets autograd notice that a tensor which it has saved was overwritten, and that a result is a view.
torch::CppFunction track_aliases();

// Raises, as for those of torch's random ops that have no rule for vmap.
torch::CppFunction random_under_vmap();

// The op's `reference` stands in for a kernel that the host runtime lacks.
torch::CppFunction served(const char* library, const char* name, c10::KernelFunction adapter);

template <class Function>
auto npu_kernel([[maybe_unused]] const char* library, [[maybe_unused]] const char* name, Function function)
{
#ifdef OPGEN_HOST
    return served(library, name, c10::KernelFunction::makeFromUnboxedFunction(function));
#else
    return function;
#endif
}

}  // namespace opgen
