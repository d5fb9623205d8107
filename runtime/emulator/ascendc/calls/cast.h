// Cast, and the instructions whose result has another dtype than their sources. The device converts between
// some pairs of dtypes only, each in some rounding modes, and in any other mode it leaves the destination as it was.
#pragma once

#include "arithmetic.h"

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
    if (from_half && is_one_of<To, int4b_t, int8_t, uint8_t>) return kNoRounding | kRoundings;
    if (from_half && is_one_of<To, int16_t, int32_t>) return kRoundings;
    if (is_one_of<From, half, bfloat16_t, int16_t> && std::is_same_v<To, float>) return kNoRounding;
    if (std::is_same_v<From, bfloat16_t> && std::is_same_v<To, int32_t>) return kRoundings;
    if (is_one_of<From, int4b_t, int8_t, uint8_t> && std::is_same_v<To, half>) return kNoRounding;
    if (std::is_same_v<From, int16_t> && std::is_same_v<To, half>) return kNoRounding | kRoundings;
    if (std::is_same_v<From, int32_t> && is_one_of<To, float, half>) return kNoRounding | kRoundings;
    if (std::is_same_v<From, int32_t> && is_one_of<To, int16_t, int64_t>) return kNoRounding;
    if (std::is_same_v<From, int64_t> && std::is_same_v<To, float>) return kRoundings;
    if (std::is_same_v<From, int64_t> && std::is_same_v<To, int32_t>) return kNoRounding;
    if (!kIs950 || std::is_same_v<To, From>) return 0;
    if (is_one_of<From, half, bfloat16_t> && is_one_of<To, half, bfloat16_t>) return kRoundings;
    const bool is_listed = (std::is_same_v<From, int4b_t> && std::is_same_v<To, int16_t>) ||
                           (std::is_same_v<From, int8_t> && is_one_of<To, int16_t, int32_t>) ||
                           (std::is_same_v<From, uint8_t> && is_one_of<To, uint16_t, uint32_t>) ||
                           (std::is_same_v<From, int16_t> && is_one_of<To, int4b_t, uint8_t, int32_t, uint32_t>) ||
                           (std::is_same_v<From, uint16_t> && is_one_of<To, uint8_t, uint32_t>) ||
                           (is_one_of<From, int32_t, uint32_t> && is_one_of<To, uint8_t, int16_t, uint16_t>);
    return is_listed ? kNoRounding : 0;
}

OPGEN_SHARED void check_mode(RoundMode mode, int allowed)
{
    if (allowed >> int(mode) & 1) return;
    const char* const names[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
    char choices[128] = "";
    for (int i = 0; allowed >> i; ++i) {
        if (allowed >> i & 1) std::strcat(std::strcat(choices, *choices ? ", CAST_" : "CAST_"), names[i]);
    }
    fault("has no CAST_{} between these dtypes; it has {}", names[int(mode)], choices);
}

inline double dequantize_scale()
{
    const double scale = registers().dequantize_scale;
    if (scale != scale) fault("from int32_t to half multiplies by a scale, and no SetDeqScale has set it");
    return scale;
}

// The device keeps ten bits of a scale's fraction, and nine bits of the scaled number.
template <typename To>
To quantized(int16_t value, const Quantizer& by)
{
    if (by.scale != by.scale) fault("needs a scale, and no SetDeqScale has set it");
    const double scaled =
        round_to_whole(value * round_to_format<8, 10>(double(by.scale), RoundMode::CAST_TRUNC), RoundMode::CAST_RINT);
    return convert_number<To>(smaller(larger(scaled, -256.0), 255.0) + by.offset, RoundMode::CAST_RINT);
}

// Each block of results fills one half of a block of the destination.
template <typename To, typename From>
void cast_dequantized(
    const LocalTensor<To>& dst, const Lanes& lanes, Strides strides, const Operand<From>& src, bool per_lane, bool high)
{
    if constexpr (std::is_same_v<To, half> && std::is_same_v<From, int32_t>) {
        elementwise(dst, lanes, strides, [scale = dequantize_scale()](From value) { return To(value * scale); }, src);
    } else {
        OPGEN_REQUIRE_DTYPE(CastDeq, (is_one_of<To, int8_t, uint8_t> && std::is_same_v<From, int16_t>));
        uint8_t* to = dst.view.locate("destination", whole_blocks(extent(lanes, strides, 16)), Access::kWrite);
        lanes.each([&](uint64_t repeat, uint32_t lane) {
            const uint64_t block = strides.place(repeat, lane / 16 * 256) / 8;
            if (lane % 16 == 0) touch(to + block + high * 16, 16, Access::kWrite);
            to[block + high * 16 + lane % 16] =
                quantized<To>(src.get(repeat, lane), registers().quantizers[per_lane * lane % 16]);
        });
    }
}

template <typename To, typename From>
void cast(const LocalTensor<To>& dst, const Lanes& lanes, Strides strides, const Operand<From>& src, RoundMode mode)
{
    static_assert(
        cast_modes<To, From>() != 0, "there is no Cast between these dtypes on this chip; go through float or half");
    check_mode(mode, cast_modes<To, From>());
    if ((kBits<To> == 4 || kBits<From> == 4) && lanes.count % 2)
        fault("is given an odd count of int4b_t, which come in pairs");
    if constexpr (std::is_same_v<From, int32_t> && std::is_same_v<To, half>) {
        cast_dequantized(dst, lanes, strides, src, false, false);
    } else {
        // This is how the CPU rounds, and how a loop's floats become 16 bits.
        if constexpr (std::is_same_v<Lane<To>, float> && !std::is_same_v<To, From>) {
            if (mode <= RoundMode::CAST_RINT)
                return elementwise(dst, lanes, strides, [](Lane<From> value) { return value; }, src);
        }
        elementwise(dst, lanes, strides, [=](Lane<From> value) { return convert_number<To>(value, mode); }, src);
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
    emu::cast(dst, lanes, emu::dst_strides(by), emu::source(src, lanes, emu::src0_strides(by)), mode);
}

#define OPGEN_CAST_DEQUANTIZED(name)                                                                               \
    template <typename To, typename From, bool kPerLane = true, bool kHigh = true>                                 \
    void name(const LocalTensor<To>& dst, const LocalTensor<From>& src, uint32_t count, OPGEN_SITE)                \
    {                                                                                                              \
        const auto lanes = emu::counted<From>(#name, site, count);                                                 \
        emu::cast_dequantized(dst, lanes, {1, sizeof(To) == 1 ? 8 : 4}, emu::source(src, lanes), kPerLane, kHigh); \
    }                                                                                                              \
    template <typename To, typename From, bool kSetsMask = true, bool kPerLane = true, bool kHigh = true>          \
    void name(                                                                                                     \
        const LocalTensor<To>& dst, const LocalTensor<From>& src, emu::Mask mask, int64_t repeats,                 \
        const UnaryRepeatParams& by, OPGEN_SITE)                                                                   \
    {                                                                                                              \
        const auto lanes = emu::masked<kSetsMask, From>(#name, site, mask, repeats);                               \
        emu::cast_dequantized(                                                                                     \
            dst, lanes, emu::dst_strides(by), emu::source(src, lanes, emu::src0_strides(by)), kPerLane, kHigh);    \
    }

OPGEN_CAST_DEQUANTIZED(CastDeq)
OPGEN_CAST_DEQUANTIZED(CastDequant)
#undef OPGEN_CAST_DEQUANTIZED

#define OPGEN_CONVERTED(value) [](double a, double b) { return emu::convert_number<T>(value, RoundMode::CAST_RINT); }

#define OPGEN_CONVERTING(name, dtypes, value) OPGEN_MIXED(name, dtypes, elementwise, OPGEN_CONVERTED(value))

#define OPGEN_MIXED(name, dtypes, apply, ...)                                                                          \
    template <typename T, typename U>                                                                                  \
    void name(                                                                                                         \
        const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count, OPGEN_SITE)  \
    {                                                                                                                  \
        OPGEN_REQUIRE_DTYPE(name, (dtypes));                                                                           \
        const auto lanes = emu::counted<T, U>(#name, site, count);                                                     \
        emu::apply(dst, lanes, emu::dense<T>(lanes), __VA_ARGS__, emu::source(src0, lanes), emu::source(src1, lanes)); \
    }                                                                                                                  \
    template <typename T, typename U, bool kSetsMask = true>                                                           \
    void name(                                                                                                         \
        const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, emu::Mask mask,             \
        int64_t repeats, const BinaryRepeatParams& by, OPGEN_SITE)                                                     \
    {                                                                                                                  \
        OPGEN_REQUIRE_DTYPE(name, (dtypes));                                                                           \
        const auto lanes = emu::masked<kSetsMask, T, U>(#name, site, mask, repeats);                                   \
        emu::apply(                                                                                                    \
            dst, lanes, emu::dst_strides(by), __VA_ARGS__, emu::source(src0, lanes, emu::src0_strides(by)),            \
            emu::source(src1, lanes, emu::src1_strides(by)));                                                          \
    }

OPGEN_MIXED(
    MulAddDst, emu::is_real<T>&& emu::is_real<U> && sizeof(T) >= sizeof(U), update, [](double d, double a, double b) {
        return T(a * b + d);
    })
OPGEN_CONVERTING(MulCast, (std::is_same_v<U, half> && sizeof(T) == 1), a* b)
OPGEN_CONVERTING(AddReluCast, sizeof(U) == 2 * sizeof(T), emu::larger(a + b, 0.0))
OPGEN_CONVERTING(SubReluCast, sizeof(U) == 2 * sizeof(T), emu::larger(a - b, 0.0))
OPGEN_CONVERTING(
    AddDeqRelu,
    (std::is_same_v<T, half> && std::is_same_v<U, int32_t>),
    emu::larger((a + b) * emu::dequantize_scale(), 0.0))
#undef OPGEN_CONVERTING
#undef OPGEN_MIXED
#undef OPGEN_CONVERTED

constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

// Whether a result is signed follows from the destination's dtype.
struct VdeqInfo {
    VdeqInfo() = default;
    VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[])
    {
        for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i)
            vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signs[i];
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

inline void SetDeqScale(half scale) { emu::registers().dequantize_scale = scale; }
inline void SetDeqScale(float scale, int16_t offset, bool) { emu::registers().quantizers[0] = {scale, offset}; }

template <typename T>
void SetDeqScale(const LocalTensor<T>&, const VdeqInfo& info)
{
    for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) emu::registers().quantizers[i] = {info.vdeqScale[i], info.vdeqOffset[i]};
}

template <typename From, typename To, RoundMode kMode>
To ScalarCast(From value)
{
    return emu::convert_number<To>(value, kMode);
}

template <typename From, typename To, RoundMode kMode>
To Cast(From value)
{
    return ScalarCast<From, To, kMode>(value);
}

inline bfloat16_t Cast(float value) { return value; }
inline float Cast(bfloat16_t value) { return value; }

template <typename T>
float ToFloat(T value)
{
    return value;
}

inline bfloat16_t ToBfloat16(float value) { return value; }

}  // namespace AscendC
