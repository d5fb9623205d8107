#include "ops.h"

namespace {

at::Tensor drawn_like(const at::Tensor& x) { return at::empty_like(x).uniform_(); }

}  // namespace

at::Tensor corner::shaken(const at::Tensor& x) { return x + drawn_like(x); }
