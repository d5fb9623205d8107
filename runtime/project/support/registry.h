// Registers ops as torch::Library does, but never throws: an exception while a library loads ends the process. After a
// fault nothing stays registered, and Python raises once the library has loaded.
//
// A kernel for an op that is not defined yet waits until it is, since torch.compile fails on every function while some
// op has a kernel and no schema.

#pragma once

#include <string>
#include <vector>

#include <torch/library.h>

// Each package has a registry of its own, whatever flags it is built with.
#pragma GCC visibility push(hidden)
namespace opgen {

using BoxedFunction = void(const c10::OperatorHandle&, c10::DispatchKeySet, torch::jit::Stack*);

class Library {
public:
    Library(const char* space, void (*fill)(Library&));

    void def(const char* schema, const std::vector<at::Tag>& tags = {});

    template <class Function>
    void impl(const char* name, c10::DispatchKey key, Function&& function)
    {
        add_kernel(name, torch::dispatch(key, std::forward<Function>(function)));
    }

    // Gives another library's op the kernel of the package's op `own`, which is a full name. Their schemas have to
    // agree. With a `fallback`, the op keeps the autograd kernel of that library, and runs the fallback if it has none.
    void bind(const char* name, c10::DispatchKey key, const char* own, BoxedFunction* fallback = nullptr);

private:
    void add_kernel(const char* name, torch::CppFunction kernel);

    std::string space_;
};

}  // namespace opgen
#pragma GCC visibility pop

// As TORCH_LIBRARY_FRAGMENT.
#define OPGEN_LIBRARY(space, library) OPGEN_LIBRARY_BY(#space, library, C10_CONCATENATE(opgen_fill_, __COUNTER__))
#define OPGEN_LIBRARY_BY(space, library, fill)                                  \
    static void fill(::opgen::Library&);                                        \
    static const ::opgen::Library C10_CONCATENATE(fill, _library)(space, fill); \
    static void fill(::opgen::Library& library)
