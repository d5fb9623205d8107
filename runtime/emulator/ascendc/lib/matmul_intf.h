// The name Matmul, and the macro that starts one. With ASCENDC_CUBE_ONLY a cube core makes the kernel's calls itself,
// and a vector core leaves at that macro. Without, it is the cube core that goes no further.
#pragma once

#include "../kernel_operator.h"

#ifdef OPGEN_CUBE_SIDE
#include "../calls/ceilings.h"
#include "../matmul/matmul.h"

namespace AscendC {

#ifdef ASCENDC_CUBE_ONLY
OPGEN_MATMUL(Matmul, false);
#define REGIST_MATMUL_OBJ(...)                                               \
    do {                                                                     \
        if ASCEND_IS_AIV                                                     \
            return;                                                          \
        ::opgen::host::mm::Registration(::opgen::host::Site(), __VA_ARGS__); \
    } while (false)
#else
OPGEN_MATMUL(Matmul, true);
#define REGIST_MATMUL_OBJ(...)                                                                    \
    const ::opgen::host::mm::Registration opgen_registration(::opgen::host::Site(), __VA_ARGS__); \
    if (opgen_registration.has_served()) return
#endif
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ

}  // namespace AscendC
#endif
