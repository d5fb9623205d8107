// The chip that a kernel is compiled for. The machine is compiled once for all chips, and is told at each launch.
#pragma once

#include "../../chips.h"

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
#include "../opgen_arch.h"
#ifndef __CCE_AICORE__
#error "on the host, __NPU_ARCH__ is 2201 (A2, A3), 2002 (310P) or 3510 (950)"
#endif

// A 950 keeps two parts of its unified buffer back. A build defines these as 0 for the flags that free them.
#ifndef OPGEN_RESERVES_STACK
#define OPGEN_RESERVES_STACK 1
#endif
#ifndef OPGEN_RESERVES_SCRATCH
#define OPGEN_RESERVES_SCRATCH 1
#endif

namespace opgen::host {

constexpr bool kIs310P = __NPU_ARCH__ == 2002, kIs950 = __NPU_ARCH__ == 3510;

constexpr Chip kChip = [] {
    Chip chip = chip_of_arch(__NPU_ARCH__);
    if (kIs950) chip.ub_bytes += (OPGEN_RESERVES_STACK ? 0 : 6 << 10) + (OPGEN_RESERVES_SCRATCH ? 0 : 2 << 10);
    return chip;
}();

#ifdef OPGEN_CUBE_SIDE
constexpr bool kHasCubeSide = true, kIsCubeSide = OPGEN_CUBE_SIDE;
#else
constexpr bool kHasCubeSide = false, kIsCubeSide = false;
#endif

}  // namespace opgen::host

namespace AscendC {
// An alias, because a using-directive would reach every kernel that says `using namespace AscendC`.
namespace emu = ::opgen::host;
// Tiling functions have this too.
constexpr int32_t BLOCK_CUBE = 16;
}  // namespace AscendC
