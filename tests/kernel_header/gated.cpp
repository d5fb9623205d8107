// The benchmark's kernel, which is compiled with a host build's optimizations.
#include "../../bench/host_kernel/kernels/gated.asc"
#include "entry.h"

KERNEL(gated) { gated((half*)x, (half*)y, (half*)z, n); }
