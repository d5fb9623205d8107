#include "floats.h"

#include "numbers.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace opgen::host {
namespace {

// It works in double precision, with a series that is good to 14 digits, and has no branch or call to stop the
// compiler from vectorizing it.
__attribute__((always_inline)) inline void exponentiate_inline(const float* from, float* to, uint64_t count)
{
    // Adding this rounds to a whole number, and leaves that in the last bits.
    constexpr double kShifter = 0x1.8p52, kLn2 = 0.693147180559945309;
    for (uint64_t i = 0; i < count; ++i) {
        const float above = from[i] < -110 ? -110 : from[i], x = above > 90 ? 90 : above;
        const double shifted = x * (1 / kLn2) + kShifter, rest = x - (shifted - kShifter) * kLn2;
        double sum = 1.0 / 39916800;
#pragma GCC unroll 11
        for (const double factorial : {3628800, 362880, 40320, 5040, 720, 120, 24, 6, 2, 1, 1})
            sum = sum * rest + 1 / factorial;
        to[i] = sum * same_bits<double>((same_bits<uint64_t>(shifted) + 1023) << 52);
    }
}

// Each of these does as much of the work as this CPU has instructions for, and returns how much that is. The library
// may be compiled on one machine and run on another, so it asks when it runs.
#ifdef __x86_64__
#define OPGEN_AVX2 __attribute__((target("avx2,f16c")))

bool has_avx2() { return __builtin_cpu_supports("avx2"); }

OPGEN_AVX2 uint64_t widen_quickly(const uint16_t* from, float* to, uint64_t count)
{
    for (uint64_t i = 0; i + 8 <= count; i += 8)
        _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i))));
    return count / 8 * 8;
}

OPGEN_AVX2 uint64_t narrow_quickly(const float* from, uint16_t* to, uint64_t count)
{
    for (uint64_t i = 0; i + 8 <= count; i += 8) {
        const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i), halves);
    }
    return count / 8 * 8;
}

OPGEN_AVX2 uint64_t exponentiate_quickly(const float* from, float* to, uint64_t count)
{
    exponentiate_inline(from, to, count);
    return count;
}

#define OPGEN_QUICKLY(loop) (has_avx2() ? loop(from, to, count) : 0)
#else
#define OPGEN_QUICKLY(loop) 0
#endif

}  // namespace

void widen_halves(const uint16_t* from, float* to, uint64_t count)
{
    for (uint64_t i = OPGEN_QUICKLY(widen_quickly); i < count; ++i) to[i] = same_bits<half>(from[i]);
}

void narrow_to_halves(const float* from, uint16_t* to, uint64_t count)
{
    for (uint64_t i = OPGEN_QUICKLY(narrow_quickly); i < count; ++i) to[i] = same_bits<uint16_t>(half(from[i]));
}

void widen_bfloats(const uint16_t* from, float* to, uint64_t count)
{
    for (uint64_t i = 0; i < count; ++i) to[i] = same_bits<float>(uint32_t(from[i]) << 16);
}

void narrow_to_bfloats(const float* from, uint16_t* to, uint64_t count)
{
    for (uint64_t i = 0; i < count; ++i) {
        const auto bits = same_bits<uint32_t>(from[i]);
        to[i] = from[i] != from[i] ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    }
}

void exponentiate(const float* from, float* to, uint64_t count)
{
    const uint64_t done = OPGEN_QUICKLY(exponentiate_quickly);
    exponentiate_inline(from + done, to + done, count - done);
}

}  // namespace opgen::host
