// One build of a kernel that declares its own tiling data, for a replaced CMakeLists.txt.j2 that names it by macros.

#include "run_kernel.h"

#include OPGEN_KERNEL_SOURCE

OPGEN_EXPORT_KERNEL(OPGEN_KERNEL)
