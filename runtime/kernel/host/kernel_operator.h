// The vector subset of Ascend C, for an ordinary C++17 compiler. A kernel includes this in place of CANN's
// header of the same name, runs on the CPU, and stops at mistakes that a device would pass over.
#pragma once

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif

#if __NPU_ARCH__ == 2201
#define __CCE_AICORE__ 220
#elif __NPU_ARCH__ == 2002
#define __CCE_AICORE__ 200
#elif __NPU_ARCH__ == 3510
#define __CCE_AICORE__ 310
#else
#error "on the host, __NPU_ARCH__ is 2201 (A2, A3), 2002 (310P) or 3510 (950)"
#endif

// The CPU has one address space and one kind of core.
#define __global__
#define __aicore__
#define __vector__
#define __host__
#define __gm__
#define __ubuf__
#define __kfc_workspace__
#define __forceinline__ inline
#define GM_ADDR __gm__ uint8_t*

#include "opgen_arithmetic.h"
#include "opgen_cast.h"
#include "opgen_copies.h"
#include "opgen_math.h"
#include "opgen_pipes.h"
#include "opgen_reduce.h"
#include "opgen_select.h"
#include "opgen_system.h"
#include "opgen_unsupported.h"
