// A kernel for each kind of call that only a 950 has.
#include "cases.h"

using namespace AscendC;

constexpr BinaryConfig kScalarFirst{0};

// clang-format off
FLOATS(any_scalar, Muls(c, a, 2, n); Subs(c, 1, c, n); Divs<BinaryDefaultType, true, kScalarFirst>(c, b[3], c, n))
FLOATS(Interleave, Interleave(c, c[128], a, b, 128))
FLOATS(DeInterleave, DeInterleave(c, c[128], a, n))
FLOATS(Scatter, ArithProgression(tmp.ReinterpretCast<int32_t>(), 1020, -4, n); Scatter(c, a, tmp.ReinterpretCast<uint32_t>(), 0, n))
FLOATS(Clamp, Clamp(c, a, -1, b, n))
FLOATS(AtomicAdd, AtomicAdd((float*)z, 2.0f); AtomicExch((float*)z + 1, 7.0f); return)
FLOATS(padded_with_a_value, DataCopyPad(c, gx, DataCopyExtParams{1, 12, 0, 0, 0}, {true, 0, 0, 7.0f}))
FLOATS(looped_copy,
       SetLoopModePara({2, 1, 64, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
       DataCopyPad<float, PaddingMode::Compact>(c, gx, DataCopyExtParams{2, 16, 4, 0, 0}, {});
       ResetLoopModePara(DataCopyMVType::OUT_TO_UB))
FLOATS(strided_copy, DataCopy(c, gx, NdDmaParams<float, 2>{{{16, 1}, {1, 16}, {15, 16}, {1, 0}, {0, 0}}, 9}))
// clang-format on

#include "entry.h"
