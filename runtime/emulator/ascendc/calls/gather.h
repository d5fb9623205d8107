// Instructions that move elements within the unified buffer: by offsets, by a pattern of bits, or by strides.
#pragma once

#include "lanes.h"

namespace AscendC {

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

struct GatherRepeatParams : BrcbRepeatParams {
    using BrcbRepeatParams::BrcbRepeatParams;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };

struct GatherMaskParams {
    GatherMaskParams() = default;
    GatherMaskParams(uint8_t block, uint16_t repeats, uint16_t repeat, uint8_t pattern_repeat)
        : src0BlockStride(block), repeatTimes(repeats), src0RepeatStride(repeat), src1RepeatStride(pattern_repeat)
    {
    }

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

}  // namespace AscendC

namespace opgen::host {

// The offsets are dense, and with `base` they are in bytes.
template <typename T>
void gather(
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    Strides strides,
    const LocalTensor<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint32_t base)
{
    OPGEN_REQUIRE_DTYPE(Gather, is_movable<T>);
    const auto places = source(offsets, lanes);
    Picks from(src.view, "source", Access::kRead);
    const auto to = fill(dst, lanes, strides, [&](uint64_t repeat, uint32_t lane) {
        return load<T>(from.at(int32_t(base + places.get(repeat, lane)), sizeof(T), sizeof(T)));
    });
    from.touch_all(), from.check_apart(to.data, to.count);
}

template <typename T>
void scatter(
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    const Operand<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint32_t base)
{
    static_assert(
        (kIs310P || kIs950) && is_movable<T>, "A2 and A3 have no Scatter, and a 310P only for 16 and 32 bits");
    const auto places = source(offsets, lanes);
    Picks to(dst.view, "destination", Access::kWrite);
    lanes.each([&](uint64_t repeat, uint32_t lane) {
        store(to.at(int32_t(base + places.get(repeat, lane)), sizeof(T), sizeof(T)), src.get(repeat, lane));
    });
    to.touch_all();
}

// Packs the elements that `keeps(repeat, lane, written)`, and returns their number. With `counts`, a repeat has `mask`
// of them.
template <typename T, typename Keeps>
uint64_t gather_kept(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    bool counts,
    uint32_t mask,
    const AscendC::GatherMaskParams& by,
    Keeps keeps)
{
    OPGEN_REQUIRE_DTYPE(GatherMask, is_movable<T>);
    // On a 310P `mask` is the total.
    const uint32_t width = counts && !kIs310P ? mask : kWidth<T>;
    const Lanes lanes{width, counts && kIs310P ? mask : uint64_t(width) * by.repeatTimes};
    if (!kIs950) registers().mask_is_count = false, registers().mask[0] = mask, registers().mask[1] = 0;
    if (lanes.count == 0) return 0;
    // The last lanes may lie outside the buffer if they are not kept.
    dst.view.locate("destination", sizeof(T), Access::kWrite), src.view.locate("source", sizeof(T), Access::kRead);
    Picks from(src.view, "source", Access::kRead), to(dst.view, "destination", Access::kWrite);
    const Strides strides{by.src0BlockStride, by.src0RepeatStride};
    uint64_t kept = 0;
    lanes.each([&](uint64_t repeat, uint32_t lane) {
        if (!keeps(repeat, lane, to)) return;
        const uint8_t* const element = from.at(strides.place(repeat, lane * kBits<T>) / 8, sizeof(T), sizeof(T));
        if (to.has_any(element, 1)) report(kOverlap, kOverLaterElements);
        store(to.at(kept++ * sizeof(T), sizeof(T), sizeof(T)), load<T>(element));
    });
    from.touch_all(), to.touch_all();
    return kept;
}

}  // namespace opgen::host

namespace AscendC {

template <typename T>
void Gather(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint32_t base,
    uint32_t count,
    OPGEN_SITE)
{
    emu::gather(dst, emu::counted<T>("Gather", site, count), {1, 8}, src, offsets, base);
}

template <typename T>
void Gather(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint32_t base,
    emu::Mask mask,
    int64_t repeats,
    uint16_t dst_repeat,
    OPGEN_SITE)
{
    emu::gather(dst, emu::masked<true, T>("Gather", site, mask, repeats), {1, dst_repeat}, src, offsets, base);
}

template <typename T>
void Scatter(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint32_t base,
    uint32_t count,
    OPGEN_SITE)
{
    const auto lanes = emu::counted<T>("Scatter", site, count);
    emu::scatter(dst, lanes, emu::source(src, lanes), offsets, base);
}

template <typename T>
void Scatter(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint32_t base,
    emu::Mask mask,
    int64_t repeats,
    uint8_t src_repeat,
    OPGEN_SITE)
{
    const auto lanes = emu::masked<true, T>("Scatter", site, mask, repeats);
    emu::scatter(dst, lanes, emu::source(src, lanes, {1, src_repeat}), offsets, base);
}

// Each offset is that of a whole block.
template <typename T>
void Gatherb(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<uint32_t>& offsets,
    uint8_t repeats,
    const GatherRepeatParams& by,
    OPGEN_SITE)
{
    const auto lanes = emu::counted<T>("Gatherb", site, repeats * emu::kWidth<T>);
    const auto starts = emu::reads(offsets, repeats * DEFAULT_BLK_NUM, "offsets");
    const emu::Strides strides{by.dstBlkStride ? by.dstBlkStride : 1u, by.dstRepStride};
    emu::Picks from(src.view, "source", emu::Access::kRead);
    const auto to = emu::fill(dst, lanes, strides, [&](uint64_t repeat, uint32_t lane) {
        const uint32_t byte = lane * sizeof(T), start = starts[repeat * DEFAULT_BLK_NUM + byte / ONE_BLK_SIZE];
        return emu::load<T>(from.at(start, ONE_BLK_SIZE, ONE_BLK_SIZE) + byte % ONE_BLK_SIZE);
    });
    from.touch_all(), from.check_apart(to.data, to.count);
}

template <typename T, typename U, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<U>& pattern,
    bool counts,
    uint32_t mask,
    const GatherMaskParams& by,
    uint64_t& kept,
    OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(GatherMask, sizeof(T) == sizeof(U) && std::is_unsigned_v<U>);
    emu::enter("GatherMask", site, PIPE_V);
    pattern.view.locate("pattern", 1, emu::Access::kRead);
    emu::Picks bits(pattern.view, "pattern", emu::Access::kRead);
    kept = emu::gather_kept(dst, src, counts, mask, by, [&](uint64_t repeat, uint32_t lane, const emu::Picks& written) {
        const uint8_t* const byte = bits.at(repeat * by.src1RepeatStride * ONE_BLK_SIZE + lane / 8, 1, 1);
        written.check_apart(byte, 1);
        return *byte >> lane % 8 & 1;
    });
    bits.touch_all();
}

// Patterns 1 and 2 keep one element of each two, 3 to 6 one of each four, and 7 all.
template <typename T, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    uint8_t pattern,
    bool counts,
    uint32_t mask,
    const GatherMaskParams& by,
    uint64_t& kept,
    OPGEN_SITE)
{
    emu::enter("GatherMask", site, PIPE_V);
    if (pattern < 1 || pattern > 7) emu::fault("is given pattern {}; it has 1 to 7", pattern);
    kept = emu::gather_kept(dst, src, counts, mask, by, [=](uint64_t, uint32_t lane, const emu::Picks&) {
        return pattern == 7 || (pattern < 3 ? lane % 2 + 1 : lane % 4 + 3) == pattern;
    });
}

// Each repeat spreads eight elements over a block each.
template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats, const BrcbRepeatParams& by, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Brcb, emu::is_movable<T>);
    const auto lanes = emu::counted<T>("Brcb", site, repeats * emu::kWidth<T>);
    if (by.dstBlkStride == 0) emu::fault("is given a dstBlkStride of 0, for which a device has no defined result");
    const auto from = emu::reads(src, repeats * DEFAULT_BLK_NUM);
    const auto to = emu::fill(dst, lanes, {by.dstBlkStride, by.dstRepStride}, [&](uint64_t repeat, uint32_t lane) {
        return from[repeat * DEFAULT_BLK_NUM + lane * sizeof(T) / ONE_BLK_SIZE];
    });
    emu::check_apart(to, from);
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
    auto lanes = emu::masked<kSetsMask, T>("Copy", site, mask, repeats);
    // Here a mask that is a count gives the width of a repeat.
    if (emu::registers().mask_is_count && lanes.count)
        lanes = {uint32_t(lanes.count), lanes.count * emu::checked_repeats(repeats)};
    const auto from = emu::source(src, lanes, {by.srcStride, by.srcRepeatSize});
    const emu::Operand<T> to("destination", emu::Access::kWrite, dst, lanes, {by.dstStride, by.dstRepeatSize});
    emu::check_overlap(lanes, to.placed(), from.placed());
    lanes.each([&](uint64_t repeat, uint32_t lane) { to.set(repeat, lane, from.get(repeat, lane)); });
}

#if __NPU_ARCH__ == 3510
template <typename T>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, OPGEN_SITE)
{
    const auto lanes = emu::counted<T>("Copy", site, count);
    using Raw = emu::Raw<T>;
    emu::elementwise(
        dst.template ReinterpretCast<Raw>(), lanes, {1, 8}, [](Raw a) { return a; },
        emu::source(src.template ReinterpretCast<Raw>(), lanes));
}

// Each side is two tensors. `move` copies the element that is at `i` when they are interleaved.
#define OPGEN_INTERLEAVE(name, move)                                                        \
    template <typename T>                                                                   \
    void name(                                                                              \
        const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0, \
        const LocalTensor<T>& src1, int32_t count, OPGEN_SITE)                              \
    {                                                                                       \
        emu::counted<T>(#name, site, count);                                                \
        const emu::Array<T> to[] = {emu::writes(dst0, count), emu::writes(dst1, count)},    \
                            from[] = {emu::reads(src0, count), emu::reads(src1, count)};    \
        for (int i = 0; i < 4; ++i) emu::check_apart(to[i / 2], from[i % 2]);               \
        for (int32_t i = 0; i < 2 * count; ++i) move;                                       \
    }

OPGEN_INTERLEAVE(Interleave, to[i / count].set(i % count, from[i % 2][i / 2]))
OPGEN_INTERLEAVE(DeInterleave, to[i % 2].set(i / 2, from[i / count][i % count]))
#undef OPGEN_INTERLEAVE

template <typename T>
void DeInterleave(
    const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t count, OPGEN_SITE)
{
    emu::counted<T>("DeInterleave", site, count);
    const emu::Array<T> to[] = {emu::writes(dst0, count / 2), emu::writes(dst1, count / 2)},
                        from = emu::reads(src, count);
    emu::check_apart(to[0], from), emu::check_apart(to[1], from);
    for (int32_t i = 0; i < count / 2 * 2; ++i) to[i % 2].set(i / 2, from[i]);
}
#endif

}  // namespace AscendC
