// The elementwise instructions, each with a count, and with a mask and repeats. One line defines one: its
// name, its dtypes, and its value from `a` and `b` (the sources) and `d` (what the destination held).
#pragma once

#include <cmath>

#include "lanes.h"

namespace opgen::host {

// Unlike fmax and fmin, these keep a NaN.
template <typename T>
T larger(T a, T b)
{
    return a > b || a != a ? a : b;
}

template <typename T>
T smaller(T a, T b)
{
    return a < b || a != a ? a : b;
}

template <typename T>
T quotient(T a, T b)
{
    if (!std::is_floating_point_v<T> && b == 0) fault("divides an integer by zero");
    return a / b;
}

template <typename T>
T shifted(T a, T left)
{
    if (left <= -64 || left >= 64) return left < 0 && a < 0 ? -1 : 0;
    return left < 0 ? a >> -left : T(__uint128_t(a) << left);
}

template <typename T>
constexpr bool is_bits = is_one_of<T, int16_t, uint16_t> || is_950_integer<T>;
template <typename T>
constexpr bool is_shiftable = is_bits<T> || is_one_of<T, int32_t, uint32_t>;
template <typename T>
constexpr bool is_signed_real = is_real<T> || (is_950_integer<T> && std::is_signed_v<T>);

// An instruction of one source. Parameters that are `{}` make the operands dense.
template <typename T, typename Function>
void unary(const LocalTensor<T>& dst, const LocalTensor<T>& src, Lanes lanes, UnaryRepeatParams by, Function function)
{
    elementwise(dst, lanes, dst_strides(by), function, source(src, lanes, src0_strides(by)));
}

// Gives `function` the destination's old value, then the sources'.
template <typename T, typename Function, typename... Sources>
void update(
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    Strides strides,
    Function function,
    const Operand<Sources>&... sources)
{
    const Operand<T> old("destination", Access::kRead, dst, lanes, strides);
    [[maybe_unused]] const auto apart = [&](const Placed& source) {
        check_apart(
            old.placed().data, extent(lanes, strides, kBits<T>), source.data,
            extent(lanes, source.strides, source.bits));
    };
    ((sizeof(Sources) < sizeof(T) ? apart(sources.placed()) : void()), ...);
    elementwise(dst, lanes, strides, function, old.as(Purpose::kDestination), sources...);
}

// For the calls that can add up, or the like, over their repeats. They do so only in their second source.
template <typename T, typename Function>
void accumulate(
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    Strides strides,
    Function function,
    const Operand<T>& first,
    const Operand<T>& second)
{
    const Purpose purpose = is_one_of<T, half, float, int32_t> ? Purpose::kAccumulator : Purpose::kPlain;
    elementwise(dst, lanes, strides, function, first, second.as(purpose));
}

template <typename T>
void duplicate(const LocalTensor<T>& dst, const Lanes& lanes, Strides strides, T scalar)
{
    elementwise(
        dst.template ReinterpretCast<Raw<T>>(), lanes, strides, [bits = same_bits<Raw<T>>(scalar)] { return bits; });
}

// A2 and A3 round the product before they add it.
template <typename T>
auto axpy(double scalar)
{
    return [scalar](double d, double a) { return T((kIs950 ? a * scalar : double(T(a * scalar))) + d); };
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_UNARY(name, dtypes, value) OPGEN_UNARY_BY(name, dtypes, [](emu::Wide<T> a) { return value; })

#define OPGEN_UNARY_BY(name, dtypes, ...)                                                      \
    template <typename T>                                                                      \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, OPGEN_SITE) \
    {                                                                                          \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                     \
        const auto lanes = emu::counted<T>(#name, site, count);                                \
        emu::unary(dst, src, lanes, {}, __VA_ARGS__);                                          \
    }                                                                                          \
    template <typename T, bool kSetsMask = true>                                               \
    void name(                                                                                 \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Mask mask, int64_t repeats, \
        const UnaryRepeatParams& by, OPGEN_SITE)                                               \
    {                                                                                          \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                     \
        const auto lanes = emu::masked<kSetsMask, T>(#name, site, mask, repeats);              \
        emu::unary(dst, src, lanes, by, __VA_ARGS__);                                          \
    }

#if __NPU_ARCH__ == 3510
#define OPGEN_WITH_EITHER_SCALAR(name, dtypes, value)                                                                 \
    template <                                                                                                        \
        typename = BinaryDefaultType, bool = true, const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG, typename T,   \
        typename First>                                                                                               \
    void name(const LocalTensor<T>& dst, const First& first, const LocalTensor<T>& second, int32_t count, OPGEN_SITE) \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                                            \
        const auto lanes = emu::counted<T>(#name, site, count);                                                       \
        emu::with_scalar_at(kConfig.scalarIndex, first, second, lanes, [&](const auto&... sources) {                  \
            emu::elementwise(dst, lanes, {1, 8}, [](emu::Wide<T> a, emu::Wide<T> b) { return value; }, sources...);   \
        });                                                                                                           \
    }
#else
#define OPGEN_WITH_EITHER_SCALAR(name, dtypes, value)
#endif

#define OPGEN_WITH_SCALAR(...) OPGEN_WITH_LAST_SCALAR(__VA_ARGS__) OPGEN_WITH_EITHER_SCALAR(__VA_ARGS__)

#define OPGEN_WITH_LAST_SCALAR(name, dtypes, value)                                                                   \
    template <typename T, bool kSetsMask = true>                                                                      \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, int32_t count, OPGEN_SITE) \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                                            \
        const auto lanes = emu::counted<T, T, kSetsMask>(#name, site, count);                                         \
        emu::unary(dst, src, lanes, {}, [b = emu::Wide<T>(scalar)](emu::Wide<T> a) { return value; });                \
    }                                                                                                                 \
    template <typename T, bool kSetsMask = true>                                                                      \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, emu::Mask mask, int64_t repeats, \
        const UnaryRepeatParams& by, OPGEN_SITE)                                                                      \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                                            \
        const auto lanes = emu::masked<kSetsMask, T>(#name, site, mask, repeats);                                     \
        emu::unary(dst, src, lanes, by, [b = emu::Wide<T>(scalar)](emu::Wide<T> a) { return value; });                \
    }

#define OPGEN_BINARY(name, dtypes, value) \
    OPGEN_OF_TWO(name, dtypes, elementwise, [](emu::Wide<T> a, emu::Wide<T> b) { return value; })
#define OPGEN_ACCUMULATING(name, dtypes, value) \
    OPGEN_OF_TWO(name, dtypes, accumulate, [](emu::Wide<T> a, emu::Wide<T> b) { return value; })
// Its result is rounded once, and not by way of `float`.
#define OPGEN_FUSED(name, value) \
    OPGEN_OF_TWO(name, emu::is_real<T>, update, [](double d, double a, double b) { return T(value); })

#define OPGEN_OF_TWO(name, dtypes, apply, ...)                                                                        \
    template <typename T>                                                                                             \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count, OPGEN_SITE) \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                                            \
        const auto lanes = emu::counted<T>(#name, site, count);                                                       \
        emu::apply(dst, lanes, {1, 8}, __VA_ARGS__, emu::source(src0, lanes), emu::source(src1, lanes));              \
    }                                                                                                                 \
    template <typename T, bool kSetsMask = true>                                                                      \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, emu::Mask mask,            \
        int64_t repeats, const BinaryRepeatParams& by, OPGEN_SITE)                                                    \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                                            \
        const auto lanes = emu::masked<kSetsMask, T>(#name, site, mask, repeats);                                     \
        emu::apply(                                                                                                   \
            dst, lanes, emu::dst_strides(by), __VA_ARGS__, emu::source(src0, lanes, emu::src0_strides(by)),           \
            emu::source(src1, lanes, emu::src1_strides(by)));                                                         \
    }

OPGEN_UNARY(Abs, emu::is_signed_real<T>, a <= 0 ? 0 - a : a)
OPGEN_UNARY(Relu, (emu::is_signed_real<T> || std::is_same_v<T, int32_t>), emu::larger<decltype(a)>(a, 0))
OPGEN_UNARY_BY(Exp, emu::is_real<T>, emu::exponentials)
OPGEN_UNARY(Ln, emu::is_real<T>, std::log(double(a)))
OPGEN_UNARY(Sqrt, emu::is_real<T>, std::sqrt(double(a)))
OPGEN_UNARY(Rsqrt, emu::is_real<T>, 1 / std::sqrt(double(a)))
OPGEN_UNARY(Reciprocal, emu::is_real<T>, 1 / a)
OPGEN_UNARY(Not, emu::is_bits<T>, ~a)

OPGEN_WITH_SCALAR(Adds, emu::is_number<T>, a + b)
OPGEN_WITH_SCALAR(Muls, emu::is_number<T>, a* b)
OPGEN_WITH_SCALAR(Maxs, emu::is_number<T>, emu::larger(a, b))
OPGEN_WITH_SCALAR(Mins, emu::is_number<T>, emu::smaller(a, b))
OPGEN_WITH_SCALAR(LeakyRelu, emu::is_real<T>, a < 0 ? a * b : a)
OPGEN_WITH_LAST_SCALAR(ShiftLeft, emu::is_shiftable<T>, emu::shifted(a, b))
OPGEN_WITH_LAST_SCALAR(ShiftRight, emu::is_shiftable<T>, emu::shifted(a, -b))

OPGEN_ACCUMULATING(Add, emu::is_number<T>, a + b)
OPGEN_ACCUMULATING(Sub, emu::is_number<T>, a - b)
OPGEN_ACCUMULATING(Mul, emu::is_number<T>, a* b)
OPGEN_BINARY(Div, emu::is_real<T> || emu::is_950_integer<T>, emu::quotient(a, b))
OPGEN_ACCUMULATING(Max, emu::is_number<T>, emu::larger(a, b))
OPGEN_ACCUMULATING(Min, emu::is_number<T>, emu::smaller(a, b))
OPGEN_BINARY(And, emu::is_bits<T>, a& b)
OPGEN_BINARY(Or, emu::is_bits<T>, a | b)
OPGEN_ACCUMULATING(AddRelu, (emu::is_one_of<T, half, float, int16_t>), emu::larger<decltype(a)>(a + b, 0))
OPGEN_ACCUMULATING(SubRelu, (emu::is_one_of<T, half, float, int16_t>), emu::larger<decltype(a)>(a - b, 0))
OPGEN_FUSED(FusedMulAdd, a* d + b)
OPGEN_FUSED(FusedMulAddRelu, emu::larger<decltype(a)>(a* d + b, 0))
OPGEN_FUSED(MulAddRelu, emu::larger<decltype(a)>(a* d + b, 0))

#if __NPU_ARCH__ == 3510
OPGEN_UNARY(Neg, emu::is_signed_real<T>, -a)
OPGEN_WITH_SCALAR(Subs, emu::is_number<T>, a - b)
OPGEN_WITH_SCALAR(Divs, emu::is_number<T>, emu::quotient(a, b))
OPGEN_WITH_SCALAR(Ands, emu::is_bits<T>, a& b)
OPGEN_WITH_SCALAR(Ors, emu::is_bits<T>, a | b)
OPGEN_BINARY(Prelu, emu::is_real<T>, a < 0 ? a * b : a)
OPGEN_BINARY(AbsSub, emu::is_real<T>, std::fabs(a - b))
OPGEN_BINARY(ExpSub, emu::is_real<T>, std::exp(a - b))

#define OPGEN_SHIFT_BY_TENSOR(name, sign)                                                                          \
    template <typename T, typename U>                                                                              \
    void name(                                                                                                     \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& by, int32_t count, OPGEN_SITE) \
    {                                                                                                              \
        const auto lanes = emu::counted<T>(#name, site, count);                                                    \
        emu::elementwise(                                                                                          \
            dst, lanes, {1, 8}, [](emu::Wide<T> a, emu::Wide<U> b) { return emu::shifted(a, sign b); },            \
            emu::source(src, lanes), emu::source(by, lanes));                                                      \
    }

OPGEN_SHIFT_BY_TENSOR(ShiftLeft, +)
OPGEN_SHIFT_BY_TENSOR(ShiftRight, -)
#undef OPGEN_SHIFT_BY_TENSOR
#else
// These chips count in 16 bits whatever the dtype, so a count covers half as many elements of 32.
#define OPGEN_ON_HALVES(name, T)                                                                                      \
    template <typename = T>                                                                                           \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count, OPGEN_SITE) \
    {                                                                                                                 \
        name(                                                                                                         \
            dst.ReinterpretCast<int16_t>(), src0.ReinterpretCast<int16_t>(), src1.ReinterpretCast<int16_t>(), count,  \
            site);                                                                                                    \
    }

#define OPGEN_BITWISE(T) OPGEN_ON_HALVES(And, T) OPGEN_ON_HALVES(Or, T)

OPGEN_BITWISE(int8_t)
OPGEN_BITWISE(uint8_t)
OPGEN_BITWISE(int32_t)
OPGEN_BITWISE(uint32_t)
OPGEN_BITWISE(half)
OPGEN_BITWISE(float)
#undef OPGEN_BITWISE
#undef OPGEN_ON_HALVES
#endif

// With `rounds`, the last bit shifted out of a signed number is added to it.
template <typename T, bool kSetsMask = true>
void ShiftRight(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    emu::Scalar<T> bits,
    emu::Mask mask,
    int64_t repeats,
    const UnaryRepeatParams& by,
    bool rounds,
    OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(ShiftRight, emu::is_shiftable<T>);
    const auto lanes = emu::masked<kSetsMask, T>("ShiftRight", site, mask, repeats);
    emu::unary(dst, src, lanes, by, [=, b = emu::Wide<T>(bits)](emu::Wide<T> a) {
        return emu::shifted(a, -b) + (rounds && std::is_signed_v<T> && (emu::shifted(a, 1 - b) & 1));
    });
}

#undef OPGEN_UNARY
#undef OPGEN_UNARY_BY
#undef OPGEN_WITH_EITHER_SCALAR
#undef OPGEN_WITH_LAST_SCALAR
#undef OPGEN_WITH_SCALAR
#undef OPGEN_OF_TWO
#undef OPGEN_BINARY
#undef OPGEN_ACCUMULATING
#undef OPGEN_FUSED

template <typename T, typename U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, U scalar, int32_t count, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Axpy, emu::is_real<T> && emu::is_real<U> && sizeof(T) >= sizeof(U));
    const auto lanes = emu::counted<T>("Axpy", site, count);
    emu::update(dst, lanes, {1, 8}, emu::axpy<T>(scalar), emu::source(src, lanes));
}

template <typename T, typename U, bool kSetsMask = true>
void Axpy(
    const LocalTensor<T>& dst,
    const LocalTensor<U>& src,
    U scalar,
    emu::Mask mask,
    int64_t repeats,
    const UnaryRepeatParams& by,
    OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Axpy, emu::is_real<T> && emu::is_real<U> && sizeof(T) >= sizeof(U));
    const auto lanes = emu::masked<kSetsMask, T>("Axpy", site, mask, repeats);
    emu::update(dst, lanes, emu::dst_strides(by), emu::axpy<T>(scalar), emu::source(src, lanes, emu::src0_strides(by)));
}

template <typename T>
void Duplicate(const LocalTensor<T>& dst, T scalar, int32_t count, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Duplicate, emu::is_movable<T>);
    emu::duplicate(dst, emu::counted<T>("Duplicate", site, count), {1, 8}, scalar);
}

template <typename T, bool kSetsMask = true>
void Duplicate(
    const LocalTensor<T>& dst,
    T scalar,
    emu::Mask mask,
    int64_t repeats,
    uint16_t block_stride,
    uint8_t repeat_stride,
    OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Duplicate, emu::is_movable<T>);
    const auto lanes = emu::masked<kSetsMask, T>("Duplicate", site, mask, repeats);
    emu::duplicate(dst, lanes, {block_stride, repeat_stride}, scalar);
}

template <typename T>
void Arange(const LocalTensor<T>& dst, T first, T step, int32_t count, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Arange, emu::is_number<T>);
    emu::enter_waiting("Arange", site);
    const auto lanes = emu::counted<T>("Arange", site, count);
    emu::fill(dst, lanes, {1, 8}, [&](uint64_t repeat, uint32_t lane) {
        return first + emu::Wide<T>(repeat * lanes.width + lane) * step;
    });
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, T first, T step, int32_t count, OPGEN_SITE)
{
    Arange(dst, first, step, count, site);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, T first, uint32_t count, OPGEN_SITE)
{
    Arange<T>(dst, first, 1, count, site);
}

template <typename T>
void CreateVecIndex(
    const LocalTensor<T>& dst,
    T first,
    emu::Mask mask,
    int64_t repeats,
    uint16_t block_stride,
    uint8_t repeat_stride,
    OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(CreateVecIndex, emu::is_number<T>);
    const auto lanes = emu::masked<true, T>("CreateVecIndex", site, mask, repeats);
    emu::fill(dst, lanes, {block_stride, repeat_stride}, [&](uint64_t repeat, uint32_t lane) {
        return first + emu::Wide<T>(repeat * lanes.width + lane);
    });
}

}  // namespace AscendC
