// Compare and Select. A comparison yields one bit for each element, lowest bit first, and Select reads the same.
#pragma once

#include "arithmetic.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace opgen::host {

using AscendC::CMPMODE;
using AscendC::SELMODE;

template <typename T>
bool holds(CMPMODE mode, T a, T b)
{
    const bool results[] = {(a < b), (a > b), a == b, a <= b, a >= b, a != b};
    return results[int(mode)];
}

template <typename T>
Lanes whole_repeats(const char* call, Site site, uint32_t count)
{
    enter(call, site, PIPE_V);
    const Lanes lanes{kWidth<T>, count};
    if (count % lanes.width && !kIs950) {
        fault("is misaligned: {} elements are {} bytes, not a multiple of 256", count, count * sizeof(T));
    }
    return lanes;
}

// A comparison into a tensor takes a mask, and has no use for it.
template <typename T>
Lanes unmasked(const char* call, Site site, int64_t repeats)
{
    enter(call, site, PIPE_V);
    return {kWidth<T>, checked_repeats(repeats) * kWidth<T>};
}

inline uint8_t* results(const LocalView& dst, const Lanes& lanes)
{
    return dst.reach("destination", (lanes.count + 7) / 8, Access::kWrite);
}

// In the first mode every repeat uses the first one's bits.
inline const uint8_t* choices(const LocalView& bits, const Lanes& lanes, SELMODE mode)
{
    const bool reuses = mode == SELMODE::VSEL_CMPMASK_SPR && lanes.count > lanes.width;
    return bits.reach("mask", ((reuses ? lanes.width : lanes.count) + 7) / 8, Access::kRead);
}

template <typename T, template <typename> class First, typename Second>
void compare(uint8_t* bits, const Lanes& lanes, const First<T>& first, const Second& second, CMPMODE mode)
{
    OPGEN_REQUIRE_DTYPE(Compare, (is_one_of<T, half, float, int32_t> || (kIs950 && is_number<T>)));
    if (std::is_integral_v<T> && mode != CMPMODE::EQ && !kIs950) fault("has only CMPMODE::EQ for int32_t on this chip");
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        uint8_t results[kWidth<T> / 8] = {};
        lanes.each(repeat, [&](uint32_t lane) {
            results[lane / 8] |= holds<Wide<T>>(mode, first.get(repeat, lane), second.get(repeat, lane)) << lane % 8;
        });
        const uint64_t done = repeat * sizeof results, left = (lanes.count + 7) / 8 - done;
        std::memcpy(bits + done, results, left < sizeof results ? left : sizeof results);
    }
}

template <typename T, typename First, typename Second>
void select(
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    Strides strides,
    const uint8_t* bits,
    const First& first,
    const Second& second,
    SELMODE mode)
{
    OPGEN_REQUIRE_DTYPE(Select, is_real<T> || (kIs950 && is_number<T>));
    if (is_one_of<Uniform<T>, First, Second> != (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)) {
        fault("takes VSEL_TENSOR_SCALAR_MODE with a scalar, and only then");
    }
    const auto chosen = [&](uint64_t repeat, uint32_t lane) {
        const uint64_t bit = (mode == SELMODE::VSEL_CMPMASK_SPR ? 0 : repeat * lanes.width) + lane;
        return bits[bit / 8] >> bit % 8 & 1 ? first.get(repeat, lane) : second.get(repeat, lane);
    };
    const Array<uint8_t> to = fill(dst, lanes, strides, chosen, first, second);
    if (mode == SELMODE::VSEL_CMPMASK_SPR || bits >= to.data + to.count) return;
    // No repeat may write over the bits of a later one.
    for (uint64_t repeat = 0; repeat + 1 < lanes.repeats(); ++repeat) {
        const uint64_t done = (repeat + 1) * lanes.width;
        for (uint32_t lane = 0; lane < lanes.width; lane += kBlockBytes / sizeof(T)) {
            const uint8_t* const block = to.data + strides.place(repeat, lane * kBits<T>) / 8;
            if (lanes.has(repeat, lane)) check_apart(block, kBlockBytes, bits + done / 8, (lanes.count - done + 7) / 8);
        }
    }
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_COMPARE(name, Second, Params)                                                                           \
    template <typename T, typename U>                                                                                 \
    void name(                                                                                                        \
        const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1, CMPMODE mode, uint32_t count, OPGEN_SITE) \
    {                                                                                                                 \
        const auto lanes = emu::whole_repeats<T>(#name, site, count);                                                 \
        emu::compare(emu::results(dst.view, lanes), lanes, emu::source(src0, lanes), emu::source(src1, lanes), mode); \
    }                                                                                                                 \
    template <typename T, typename U, bool kSetsMask = true>                                                          \
    void name(                                                                                                        \
        const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1, CMPMODE mode, emu::Mask, int64_t repeats, \
        const Params& by, OPGEN_SITE)                                                                                 \
    {                                                                                                                 \
        const auto lanes = emu::unmasked<T>(#name, site, repeats);                                                    \
        emu::compare(                                                                                                 \
            emu::results(dst.view, lanes), lanes, emu::source(src0, lanes, emu::src0_strides(by)),                    \
            emu::source(src1, lanes, emu::src1_strides(by)), mode);                                                   \
    }

OPGEN_COMPARE(Compare, const LocalTensor<T>&, BinaryRepeatParams)
OPGEN_COMPARE(CompareScalar, emu::Scalar<T>, UnaryRepeatParams)
OPGEN_COMPARE(Compares, emu::Scalar<T>, UnaryRepeatParams)
#undef OPGEN_COMPARE

#define OPGEN_SELECT(Second)                                                                                         \
    template <typename T, typename U>                                                                                \
    void Select(                                                                                                     \
        const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0, const Second<T>& src1,    \
        SELMODE mode, uint32_t count, OPGEN_SITE)                                                                    \
    {                                                                                                                \
        const auto lanes = emu::counted<T>("Select", site, count);                                                   \
        emu::select(                                                                                                 \
            dst, lanes, {1, 8}, emu::choices(bits.view, lanes, mode), emu::source(src0, lanes),                      \
            emu::source(src1, lanes), mode);                                                                         \
    }                                                                                                                \
    template <typename T, typename U, bool kSetsMask = true>                                                         \
    void Select(                                                                                                     \
        const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0, const Second<T>& src1,    \
        SELMODE mode, emu::Mask mask, int64_t repeats, const BinaryRepeatParams& by, OPGEN_SITE)                     \
    {                                                                                                                \
        const auto lanes = emu::masked<kSetsMask, T>("Select", site, mask, repeats);                                 \
        emu::select(                                                                                                 \
            dst, lanes, emu::dst_strides(by), emu::choices(bits.view, lanes, mode),                                  \
            emu::source(src0, lanes, emu::src0_strides(by)), emu::source(src1, lanes, emu::src1_strides(by)), mode); \
    }

OPGEN_SELECT(LocalTensor)
OPGEN_SELECT(emu::Scalar)
#undef OPGEN_SELECT

// These forms keep their bits, or their scalar, or the address of their bits, in a register.
template <typename T, bool kSetsMask = true>
void Compare(
    const LocalTensor<T>& src0,
    const LocalTensor<T>& src1,
    CMPMODE mode,
    emu::Mask mask,
    const BinaryRepeatParams& by,
    OPGEN_SITE)
{
    const auto lanes = emu::masked<kSetsMask, T>("Compare", site, mask, 1);
    if (lanes.count > lanes.width)
        emu::fault("is given {} elements, but its register holds {}", lanes.count, lanes.width);
    emu::compare(
        emu::registers().compare_mask, lanes, emu::source(src0, lanes, emu::src0_strides(by)),
        emu::source(src1, lanes, emu::src1_strides(by)), mode);
}

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, OPGEN_SITE)
{
    const uint8_t* bits = emu::enter("GetCmpMask", site, PIPE_V).registers.compare_mask;
    std::memcpy(dst.view.reach("destination", emu::kMaskBytes, emu::Access::kWrite, 16), bits, emu::kMaskBytes);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, OPGEN_SITE)
{
    uint8_t* bits = emu::enter("SetCmpMask", site, PIPE_V).registers.compare_mask;
    std::memcpy(bits, src.view.reach("source", emu::kMaskBytes, emu::Access::kRead, 16), emu::kMaskBytes);
}

template <typename T, SELMODE kMode>
void Select(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src0,
    const LocalTensor<T>& src1,
    int64_t repeats,
    const BinaryRepeatParams& by,
    OPGEN_SITE)
{
    const auto lanes = emu::masked<false, T>("Select", site, MASK_PLACEHOLDER, repeats);
    const uint8_t* bits = emu::registers().compare_mask;
    if (kMode == SELMODE::VSEL_TENSOR_TENSOR_MODE)
        bits = emu::choices(emu::view_at(emu::load<uint32_t>(bits)), lanes, kMode);
    emu::select(
        dst, lanes, emu::dst_strides(by), bits, emu::source(src0, lanes, emu::src0_strides(by)),
        emu::source(src1, lanes, emu::src1_strides(by)), kMode);
}

template <typename T, typename U>
void Select(
    const LocalTensor<T>& dst,
    const LocalTensor<U>& bits,
    const LocalTensor<T>& src,
    int64_t repeats,
    const BinaryRepeatParams& by,
    OPGEN_SITE)
{
    Select<T, U, false>(
        dst, bits, src, emu::load<T>(emu::registers().compare_mask), SELMODE::VSEL_TENSOR_SCALAR_MODE, MASK_PLACEHOLDER,
        repeats, by, site);
}

#if __NPU_ARCH__ == 3510
template <
    typename = BinaryDefaultType,
    typename = BinaryDefaultType,
    bool = true,
    const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG,
    typename T,
    typename U,
    typename First>
void Compares(
    const LocalTensor<U>& dst,
    const First& first,
    const LocalTensor<T>& second,
    CMPMODE mode,
    uint32_t count,
    OPGEN_SITE)
{
    const auto lanes = emu::whole_repeats<T>("Compares", site, count);
    emu::with_scalar_at(kConfig.scalarIndex, first, second, lanes, [&](const auto&... sources) {
        emu::compare(emu::results(dst.view, lanes), lanes, sources..., mode);
    });
}

template <typename, typename U, const BinaryConfig& kConfig, typename T, typename First>
void Select(
    const LocalTensor<T>& dst,
    const LocalTensor<U>& bits,
    const First& first,
    const LocalTensor<T>& second,
    SELMODE mode,
    uint32_t count,
    OPGEN_SITE)
{
    const auto lanes = emu::counted<T>("Select", site, count);
    emu::with_scalar_at(kConfig.scalarIndex, first, second, lanes, [&](const auto&... sources) {
        emu::select(dst, lanes, {1, 8}, emu::choices(bits.view, lanes, mode), sources..., mode);
    });
}
#endif

}  // namespace AscendC
