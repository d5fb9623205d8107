#include <unistd.h>

#include <csignal>

#include "ops.h"

namespace traced {

at::Tensor misbehave(const at::Tensor& x, c10::string_view how)
{
    TORCH_CHECK(how != "raise", "it was asked to");
    if (how == "crash") std::raise(SIGSEGV);
    while (how == "hang") pause();
    if (how == "size") return at::empty({6}, x.options());
    if (how == "dtype") return at::empty(x.sizes(), x.options().dtype(at::kHalf));
    if (how == "stride") return at::empty({3, 2}, x.options()).t();
    return how == "absent" ? at::Tensor() : at::empty_like(x);
}

}  // namespace traced
