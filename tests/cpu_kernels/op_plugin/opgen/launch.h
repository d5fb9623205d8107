// Takes the place of the generated header, which needs torch_npu. No kernel is launched from this library.

#pragma once

#include <initializer_list>
#include <stdexcept>

#include <ATen/ATen.h>

namespace opgen {

inline bool has_elements(std::initializer_list<at::Tensor>) { throw std::logic_error("a kernel cannot run here"); }

struct Launch {
    Launch(const char*, const char*) {}
    template <class... Any> int reads(Any...) { return 0; }
    template <class... Any> int writes(Any...) { return 0; }
    template <class, class... Any> int number(Any...) { return 0; }
    template <class... Any> void enqueue(Any...) {}
};

}  // namespace opgen
