// A kernel for each kind of call that only a 950 has.
#include "cases.h"

using namespace AscendC;

constexpr BinaryConfig kScalarFirst{0};
constexpr WelfordFinalizeConfig kUnbiased{true};
constexpr SinConfig kReduced{SinAlgo::RADIAN_REDUCTION};
constexpr FmodConfig kCompensated{FmodAlgo::ITERATION_COMPENSATION, FMOD_ITERATION_NUM_MAX};

// clang-format off
FLOATS(any_scalar, Muls(c, a, 2, n); Subs(c, 1, c, n); Divs<BinaryDefaultType, true, kScalarFirst>(c, b[3], c, n))
FLOATS(Interleave, Interleave(c, c[128], a, b, 128))
FLOATS(DeInterleave, DeInterleave(c, c[128], a, n))
FLOATS(Scatter, ArithProgression(tmp.ReinterpretCast<int32_t>(), 1020, -4, n); Scatter(c, a, tmp.ReinterpretCast<uint32_t>(), 0, n))
FLOATS(Clamp, Clamp(c, a, -1, b, n))
FLOATS(chosen_algorithms, Fmod<float, false, kCompensated>(c, a, b, n); Sin<float, false, kReduced>(a, c, tmp); Abs(c, a, n))
FLOATS(Where,
       const auto finite = tmp.ReinterpretCast<bool>();
       Ln(b, b, n); IsFinite<float, bool>(finite, b, n); Where<float>(c, a, 9.0f, finite, n))
FLOATS(corrected_variance,
       Duplicate(b, 0.0f, n);
       WelfordFinalize<false, kUnbiased>(c, c[8], a, b, {1, 256, 0, 0, 0, 0, 1 / 256.0f, 1 / 256.0f, 1 / 255.0f}))
// The second row is two steps on, where the counter has wrapped around to zero.
STAGED(PhiloxRandom, uint32_t, uint32_t,
       PhiloxRandom<10>(c, {0xA4093822, 0x299F31D0}, {0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}, 3);
       PhiloxRandom<10>(c[8], {0, 0}, {~1u, ~0u, ~0u, ~0u}, {8, 2, 4});
       PhiloxRandom<10>(c[16].ReinterpretCast<float>(), {0, 0}, {0, 0, 0, 0}, 1))
FLOATS(AtomicAdd, AtomicAdd((float*)z, 2.0f); AtomicExch((float*)z + 1, 7.0f); return)
FLOATS(padded_with_a_value, DataCopyPad(c, gx, DataCopyExtParams{1, 12, 0, 0, 0}, {true, 0, 0, 7.0f}))
FLOATS(looped_copy,
       SetLoopModePara({2, 1, 64, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
       DataCopyPad<float, PaddingMode::Compact>(c, gx, DataCopyExtParams{2, 16, 4, 0, 0}, {});
       ResetLoopModePara(DataCopyMVType::OUT_TO_UB))
FLOATS(strided_copy, DataCopy(c, gx, NdDmaParams<float, 2>{{{16, 1}, {1, 16}, {15, 16}, {1, 0}, {0, 0}}, 9}))
FLOATS(masked_blocks, BlockReduceMax(c, a, 1, 16, 1, 1, 8); BlockReduceSum(c[8], a, 1, 8, 1, 1, 8))
FLOATS(repeated_row, DataCopyPad(c, gx, DataCopyExtParams{3, 32, -32, 0, 0}, {}))
FLOATS(read_past_end, gx.GetValue(n))
// clang-format on

KERNEL(counted) {
  GlobalTensor<int32_t> count;
  count.SetGlobalBuffer((int32_t*)z);
  AtomicAdd((int32_t*)z, 1), PipeBarrier<PIPE_ALL>();
  DataCopy(LocalTensor<int32_t>(TPosition::VECCALC, 0, 8), count, 8);
}

KERNEL(locked) {
  GlobalTensor<int32_t> count;
  count.SetGlobalBuffer((int32_t*)z + 16);
  while (AtomicCas((uint32_t*)z, 0u, 1u));
  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(count);
  count.SetValue(0, count.GetValue(0) + 1);
  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(count);
  DataSyncBarrier<MemDsbT::DDR>();
  WriteGmByPassDCache((uint32_t*)z, 0u);
}

KERNEL(never_unlocked) { while (AtomicCas((uint32_t*)z, 0u, 1u)); }

KERNEL(scalar_sum) { AtomicAdd((float*)z, ((float*)x)[GetBlockIdx()]); }

#include "entry.h"
#include "flags.asc"
