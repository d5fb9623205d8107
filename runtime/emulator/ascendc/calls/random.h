// The 950's random numbers: Philox 4x32, which makes four of them from each value of a 128-bit counter.
#pragma once

#include "lanes.h"

#if __NPU_ARCH__ == 3510
namespace AscendC {

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

// Of each `stride` numbers of the sequence, the first `column` are kept.
struct PhiloxRandomParams {
    uint32_t stride, row, column;
};

}  // namespace AscendC

namespace opgen::host {

// The number at `index` of the sequence that starts at `start`.
inline uint32_t philox(int rounds, const AscendC::PhiloxKey& key, const AscendC::PhiloxCounter& start, uint64_t index)
{
    uint32_t words[4], first_key = key[0], second_key = key[1];
    uint64_t carry = index / 4;
    for (int i = 0; i < 4; ++i) carry += start[i], words[i] = uint32_t(carry), carry >>= 32;
    for (int round = 0; round < rounds; ++round, first_key += 0x9E3779B9, second_key += 0xBB67AE85) {
        const uint64_t first = 0xD2511F53ull * words[0], second = 0xCD9E8D57ull * words[2];
        words[0] = (second >> 32) ^ words[1] ^ first_key, words[1] = uint32_t(second);
        words[2] = (first >> 32) ^ words[3] ^ second_key, words[3] = uint32_t(first);
    }
    return words[index % 4];
}

template <uint16_t kRounds, typename T>
void fill_at_random(
    const LocalTensor<T>& dst,
    const AscendC::PhiloxKey& key,
    const AscendC::PhiloxCounter& start,
    AscendC::PhiloxRandomParams shape)
{
    OPGEN_REQUIRE_DTYPE(PhiloxRandom, (is_one_of<T, uint32_t, int32_t, float>));
    static_assert(kRounds == 7 || kRounds == 10, "PhiloxRandom takes 7 or 10 rounds");
    constexpr uint32_t kFractions = 1 << 23;
    const Array<T> to = writes(dst, uint64_t(shape.row) * shape.column);
    for (uint64_t i = 0; i < to.count; ++i) {
        const uint32_t bits = philox(kRounds, key, start, i / shape.column * shape.stride + i % shape.column);
        to.set(i, std::is_integral_v<T> ? T(bits) : T(float(bits % kFractions) / kFractions));
    }
}

}  // namespace opgen::host

namespace AscendC {

template <uint16_t kRounds = 7, typename T>
void PhiloxRandom(
    const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& start, uint16_t count, OPGEN_SITE)
{
    emu::enter("PhiloxRandom", site, PIPE_V);
    emu::fill_at_random<kRounds>(dst, key, start, {count, 1, count});
}

template <uint16_t kRounds = 7, typename T>
void PhiloxRandom(
    const LocalTensor<T>& dst,
    const PhiloxKey& key,
    const PhiloxCounter& start,
    const PhiloxRandomParams& shape,
    OPGEN_SITE)
{
    emu::enter("PhiloxRandom", site, PIPE_V);
    if (shape.column % 4 || shape.stride % 4 || shape.stride < shape.column)
        emu::fault(
            "is given {} columns and a stride of {}; it takes multiples of 4, in rows that do not overlap",
            shape.column, shape.stride);
    emu::fill_at_random<kRounds>(dst, key, start, shape);
}

}  // namespace AscendC
#endif
