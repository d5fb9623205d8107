// Instructions that choose or move elements: Compare, Select, Gather, Brcb and Copy. A comparison yields one
// bit for each element, lowest bit first, and Select reads the same.
#pragma once

#include "opgen_arithmetic.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

struct BrcbRepeatParams {
    BrcbRepeatParams() = default;
    BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}

    uint16_t dstBlkStride = 1, dstRepStride = 8;
};

struct CopyRepeatParams {
    CopyRepeatParams() = default;
    CopyRepeatParams(uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat)
        : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat)
    {
    }

    uint16_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
};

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
    const Lanes lanes = counted<T>(call, site, count);
    if (count % lanes.width && !kIs950) {
        fault("is misaligned: {} elements are {} bytes, not a multiple of 256", count, count * sizeof(T));
    }
    return lanes;
}

template <typename T, typename Second>
void compare(const LocalView& dst, const Lanes& lanes, const Operand<T>& first, const Second& second, CMPMODE mode)
{
    OPGEN_REQUIRE_DTYPE(Compare, (is_one_of<T, half, float, int32_t> || (kIs950 && is_number<T>)));
    if (std::is_integral_v<T> && mode != CMPMODE::EQ && !kIs950) fault("has only CMPMODE::EQ for int32_t on this chip");
    uint8_t* bits = dst.reach("destination", (lanes.count + 7) / 8, Access::kWrite);
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        uint8_t results[kWidth<T> / 8] = {};
        lanes.each(repeat, [&](uint32_t lane) {
            results[lane / 8] |= holds<Wide<T>>(mode, first.get(repeat, lane), second.get(repeat, lane)) << lane % 8;
        });
        const uint64_t done = repeat * sizeof results, left = (lanes.count + 7) / 8 - done;
        std::memcpy(bits + done, results, left < sizeof results ? left : sizeof results);
    }
}

template <typename T, typename Second>
void select(
    const AscendC::LocalTensor<T>& dst,
    const Lanes& lanes,
    Strides strides,
    const LocalView& choices,
    const Operand<T>& first,
    const Second& second,
    SELMODE mode)
{
    OPGEN_REQUIRE_DTYPE(Select, is_real<T> || (kIs950 && is_number<T>));
    if (std::is_same_v<Second, Uniform<T>> != (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)) {
        fault("takes VSEL_TENSOR_SCALAR_MODE with a scalar, and only then");
    }
    // In this mode every repeat uses the first one's bits.
    const bool reuses = mode == SELMODE::VSEL_CMPMASK_SPR && lanes.count > lanes.width;
    const uint8_t* bits = choices.reach("mask", ((reuses ? lanes.width : lanes.count) + 7) / 8, Access::kRead);
    fill(dst, lanes, strides, [&](uint64_t repeat, uint32_t lane) {
        const uint64_t bit = (reuses ? 0 : repeat * lanes.width) + lane;
        return bits[bit / 8] >> bit % 8 & 1 ? first.get(repeat, lane) : second.get(repeat, lane);
    });
}

}  // namespace opgen::host

namespace AscendC {

template <typename T, typename U>
void Compare(
    const LocalTensor<U>& dst,
    const LocalTensor<T>& src0,
    const LocalTensor<T>& src1,
    CMPMODE mode,
    uint32_t count,
    OPGEN_SITE)
{
    const auto lanes = emu::whole_repeats<T>("Compare", site, count);
    emu::compare(dst.view, lanes, emu::source(src0, lanes), emu::source(src1, lanes), mode);
}

template <typename T, typename U, bool kSetsMask = true>
void Compare(
    const LocalTensor<U>& dst,
    const LocalTensor<T>& src0,
    const LocalTensor<T>& src1,
    CMPMODE mode,
    emu::Mask mask,
    int64_t repeats,
    const BinaryRepeatParams& by,
    OPGEN_SITE)
{
    const auto lanes = emu::masked<kSetsMask, T>("Compare", site, mask, repeats);
    emu::compare(
        dst.view, lanes, emu::source(src0, lanes, {by.src0BlkStride, by.src0RepStride}),
        emu::source(src1, lanes, {by.src1BlkStride, by.src1RepStride}), mode);
}

#define OPGEN_COMPARE_SCALAR(name)                                                                                    \
    template <typename T, typename U>                                                                                 \
    void name(                                                                                                        \
        const LocalTensor<U>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, CMPMODE mode, uint32_t count,    \
        OPGEN_SITE)                                                                                                   \
    {                                                                                                                 \
        const auto lanes = emu::whole_repeats<T>(#name, site, count);                                                 \
        emu::compare(dst.view, lanes, emu::source(src, lanes), emu::source(scalar, lanes), mode);                     \
    }                                                                                                                 \
    template <typename T, typename U, bool kSetsMask = true>                                                          \
    void name(                                                                                                        \
        const LocalTensor<U>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, CMPMODE mode, emu::Mask mask,    \
        int64_t repeats, const UnaryRepeatParams& by, OPGEN_SITE)                                                     \
    {                                                                                                                 \
        const auto lanes = emu::masked<kSetsMask, T>(#name, site, mask, repeats);                                     \
        emu::compare(                                                                                                 \
            dst.view, lanes, emu::source(src, lanes, {by.srcBlkStride, by.srcRepStride}), emu::source(scalar, lanes), \
            mode);                                                                                                    \
    }

OPGEN_COMPARE_SCALAR(CompareScalar)
OPGEN_COMPARE_SCALAR(Compares)
#undef OPGEN_COMPARE_SCALAR

#define OPGEN_SELECT(Second)                                                                                      \
    template <typename T, typename U>                                                                             \
    void Select(                                                                                                  \
        const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0, const Second<T>& src1, \
        SELMODE mode, uint32_t count, OPGEN_SITE)                                                                 \
    {                                                                                                             \
        const auto lanes = emu::counted<T>("Select", site, count);                                                \
        emu::select(dst, lanes, {1, 8}, bits.view, emu::source(src0, lanes), emu::source(src1, lanes), mode);     \
    }                                                                                                             \
    template <typename T, typename U, bool kSetsMask = true>                                                      \
    void Select(                                                                                                  \
        const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0, const Second<T>& src1, \
        SELMODE mode, emu::Mask mask, int64_t repeats, const BinaryRepeatParams& by, OPGEN_SITE)                  \
    {                                                                                                             \
        const auto lanes = emu::masked<kSetsMask, T>("Select", site, mask, repeats);                              \
        emu::select(                                                                                              \
            dst, lanes, {by.dstBlkStride, by.dstRepStride}, bits.view,                                            \
            emu::source(src0, lanes, {by.src0BlkStride, by.src0RepStride}),                                       \
            emu::source(src1, lanes, {by.src1BlkStride, by.src1RepStride}), mode);                                \
    }

OPGEN_SELECT(LocalTensor)
OPGEN_SELECT(emu::Scalar)
#undef OPGEN_SELECT

// `offsets` and `base` are in bytes.
template <typename T>
void Gather(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint32_t base,
    uint32_t count,
    OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Gather, emu::is_movable<T>);
    const auto lanes = emu::counted<T, uint32_t>("Gather", site, count);
    const auto pick = [&](uint32_t offset) {
        emu::LocalView element = src.view;
        element.offset += int64_t(base) + offset;
        return emu::load<T>(element.reach("source", sizeof(T), emu::Access::kRead, sizeof(T)));
    };
    emu::elementwise(dst, lanes, emu::dense<T>(lanes), pick, emu::source(offsets, lanes));
}

// Each repeat spreads eight elements over a block each.
template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats, const BrcbRepeatParams& by, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Brcb, emu::is_movable<T>);
    const auto lanes = emu::counted<T>("Brcb", site, repeats * emu::kWidth<T>);
    const uint8_t* from = src.view.reach("source", repeats * DEFAULT_BLK_NUM * sizeof(T), emu::Access::kRead);
    emu::fill(dst, lanes, {by.dstBlkStride, by.dstRepStride}, [&](uint64_t repeat, uint32_t lane) {
        return emu::load<T>(from + (repeat * DEFAULT_BLK_NUM + lane * sizeof(T) / ONE_BLK_SIZE) * sizeof(T));
    });
}

template <typename T, bool kSetsMask = true>
void Copy(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    emu::Mask mask,
    int64_t repeats,
    const CopyRepeatParams& by,
    OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Copy, emu::is_movable<T>);
    const auto lanes = emu::masked<kSetsMask, T>("Copy", site, mask, repeats);
    emu::elementwise(
        dst, lanes, {by.dstStride, by.dstRepeatSize}, [](T a) { return a; },
        emu::source(src, lanes, {by.srcStride, by.srcRepeatSize}));
}

}  // namespace AscendC
