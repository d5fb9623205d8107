// Helpers that come with the header of the Matmul class. Kernels include it for these alone, and one that does not may
// have its own of the same names.
#pragma once

#include "scalars.h"

namespace AscendC {

template <typename T>
constexpr T CeilAlign(T count, T unit)
{
    return AlignUp(count, unit);
}

// Operands of two types come here, and lose their high bits as on a device.
inline uint16_t CeilAlign(uint16_t count, uint16_t unit) { return AlignUp(count, unit); }
inline uint16_t CeilDiv(uint16_t count, uint16_t unit) { return Ceil(count, unit); }

}  // namespace AscendC
