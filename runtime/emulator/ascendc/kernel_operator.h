// Ascend C, for an ordinary C++17 compiler. A kernel includes this in place of CANN's
// header of the same name, runs on the CPU, and stops at mistakes that a device would pass over.
#pragma once

#include "calls/chip.h"

// With two sides, the build reads a kernel's type from these words, and then takes them out.
#ifdef OPGEN_CUBE_SIDE
#define __global__ __global__
#define __vector__ __vector__
#define __cube__ __cube__
#define __kfc_workspace__ __kfc_workspace__
#else
#define __global__
#define __vector__
#define __kfc_workspace__
#endif

// The CPU has one address space.
#define __aicore__
#define __host__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __schedmode__(mode)
#define __forceinline__ inline
#define GM_ADDR __gm__ uint8_t*

#include "calls/arithmetic.h"
#include "calls/cast.h"
#include "calls/copies.h"
#include "calls/fills.h"
#include "calls/gather.h"
#include "calls/math.h"
#include "calls/normalize.h"
#include "calls/operators.h"
#include "calls/pipes.h"
#include "calls/quantize.h"
#include "calls/random.h"
#include "calls/reduce.h"
#include "calls/scalars.h"
#include "calls/select.h"
#include "calls/softmax.h"
#include "calls/sort.h"
#include "calls/system.h"
#include "calls/transpose.h"
#ifdef OPGEN_CUBE_SIDE
#include "calls/cube.h"
#include "calls/other_chips.h"
#include "calls/teams.h"
#endif

#if __cplusplus < 202002L
// The device's compiler finds `ReduceSum<float>(a, ...)` through its arguments, with no namespace. Before C++20,
// g++ does so only if it knows some template of that name. Kernels give names such as `Add` to their own classes.
#define OPGEN_KNOWN(name)         \
    template <opgen::host::Site*> \
    void name();
// clang-format off
OPGEN_KNOWN(Adds) OPGEN_KNOWN(Muls) OPGEN_KNOWN(Maxs) OPGEN_KNOWN(Mins) OPGEN_KNOWN(Duplicate)
OPGEN_KNOWN(CompareScalar) OPGEN_KNOWN(Brcb) OPGEN_KNOWN(DataCopy) OPGEN_KNOWN(DataCopyPad)
OPGEN_KNOWN(DataCacheCleanAndInvalid) OPGEN_KNOWN(ReduceSum) OPGEN_KNOWN(ReduceMax) OPGEN_KNOWN(ReduceMin)
OPGEN_KNOWN(WholeReduceSum) OPGEN_KNOWN(WholeReduceMax) OPGEN_KNOWN(WholeReduceMin) OPGEN_KNOWN(BlockReduceSum)
OPGEN_KNOWN(BlockReduceMax) OPGEN_KNOWN(BlockReduceMin) OPGEN_KNOWN(PairReduceSum)
// clang-format on
#undef OPGEN_KNOWN
#endif
