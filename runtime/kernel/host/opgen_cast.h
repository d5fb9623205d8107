// Cast. The device converts between some pairs of dtypes only, each in some rounding modes, and in any other
// mode it leaves the destination as it was.
#pragma once

#include "opgen_lanes.h"

namespace opgen::host {

// Sets of rounding modes, with a bit for each.
constexpr int kNoRounding = 1 << int(RoundMode::CAST_NONE), kToOdd = 1 << int(RoundMode::CAST_ODD);
constexpr int kRoundings = kToOdd - 1 - kNoRounding;

template <typename To, typename From>
constexpr int cast_modes()
{
    constexpr bool from_half = std::is_same_v<From, half>, from_float = std::is_same_v<From, float>;
    if (from_float && std::is_same_v<To, half>) return kNoRounding | kRoundings | kToOdd;
    if (from_float && is_one_of<To, float, bfloat16_t, int16_t, int32_t, int64_t>) return kRoundings;
    if (from_half && is_one_of<To, int8_t, uint8_t>) return kNoRounding | kRoundings;
    if (from_half && is_one_of<To, int16_t, int32_t>) return kRoundings;
    if (is_one_of<From, half, bfloat16_t, int16_t> && std::is_same_v<To, float>) return kNoRounding;
    if (std::is_same_v<From, bfloat16_t> && std::is_same_v<To, int32_t>) return kRoundings;
    if (is_one_of<From, int8_t, uint8_t> && std::is_same_v<To, half>) return kNoRounding;
    if (std::is_same_v<From, int16_t> && std::is_same_v<To, half>) return kNoRounding | kRoundings;
    if (std::is_same_v<From, int32_t> && is_one_of<To, float, half>) return kNoRounding | kRoundings;
    if (std::is_same_v<From, int32_t> && is_one_of<To, int16_t, int64_t>) return kNoRounding;
    if (std::is_same_v<From, int64_t> && std::is_same_v<To, float>) return kRoundings;
    if (std::is_same_v<From, int64_t> && std::is_same_v<To, int32_t>) return kNoRounding;
    if (!kIs950 || std::is_same_v<To, From>) return 0;
    if (is_one_of<From, half, bfloat16_t> && is_one_of<To, half, bfloat16_t>) return kRoundings;
    return std::is_integral_v<From> && std::is_integral_v<To> && sizeof(From) <= 4 && sizeof(To) <= 4 ? kNoRounding : 0;
}

inline void check_mode(RoundMode mode, int allowed)
{
    if (allowed >> int(mode) & 1) return;
    const char* const names[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
    std::string choices;
    for (int i = 0; allowed >> i; ++i) {
        if (allowed >> i & 1) choices += std::string(choices.empty() ? "CAST_" : ", CAST_") + names[i];
    }
    fault(std::string("has no CAST_") + names[int(mode)] + " between these dtypes; it has " + choices);
}

template <typename To, typename From>
void cast(
    const AscendC::LocalTensor<To>& dst, const Lanes& lanes, Strides strides, const Operand<From>& src, RoundMode mode)
{
    static_assert(
        cast_modes<To, From>() != 0, "there is no Cast between these dtypes on this chip; go through float or half");
    check_mode(mode, cast_modes<To, From>());
    if constexpr (std::is_same_v<From, int32_t> && std::is_same_v<To, half>) {
        const double scale = core().dequantize_scale;
        if (scale != scale) fault("from int32_t to half multiplies by a scale, and no SetDeqScale has set it");
        elementwise(dst, lanes, strides, [=](From value) { return value * scale; }, src);
    } else {
        elementwise(dst, lanes, strides, [=](From value) { return convert_number<To>(value, mode); }, src);
    }
}

}  // namespace opgen::host

namespace AscendC {

template <typename To, typename From>
void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode, uint32_t count, OPGEN_SITE)
{
    const auto lanes = emu::counted<To, From>("Cast", site, count);
    emu::cast(dst, lanes, emu::dense<To>(lanes), emu::source(src, lanes), mode);
}

template <typename To, typename From, bool kSetsMask = true>
void Cast(
    const LocalTensor<To>& dst,
    const LocalTensor<From>& src,
    RoundMode mode,
    emu::Mask mask,
    int64_t repeats,
    const UnaryRepeatParams& by,
    OPGEN_SITE)
{
    const auto lanes = emu::masked<kSetsMask, To, From>("Cast", site, mask, repeats);
    emu::cast(
        dst, lanes, {by.dstBlkStride, by.dstRepStride}, emu::source(src, lanes, {by.srcBlkStride, by.srcRepStride}),
        mode);
}

inline void SetDeqScale(half scale) { emu::core().dequantize_scale = scale; }

template <typename From, typename To, RoundMode kMode>
To ScalarCast(From value)
{
    return emu::convert_number<To>(value, kMode);
}

template <typename T>
float ToFloat(T value)
{
    return value;
}

inline bfloat16_t ToBfloat16(float value) { return value; }

}  // namespace AscendC
