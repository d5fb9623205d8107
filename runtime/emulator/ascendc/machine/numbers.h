// `half`, `bfloat16_t` and the device's ways of rounding. They are plain arithmetic, because compilers and
// CPUs differ in which 16-bit floats they have.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace AscendC {
enum class RoundMode : uint8_t { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
}

namespace opgen::host {

using AscendC::RoundMode;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr double power_of_two(int exponent)
{
    double result = 1, factor = exponent < 0 ? 0.5 : 2;
    for (int rest = exponent < 0 ? -exponent : exponent; rest; rest /= 2, factor *= factor) {
        if (rest % 2) result *= factor;
    }
    return result;
}

// floor(log2(magnitude)), held between `lowest` and 255.
template <typename Real>
constexpr int exponent_of(Real magnitude, int lowest)
{
    int exponent = lowest;
    Real bound = power_of_two(lowest), factor = 0x1p128;
    const double roots[] = {0x1p64, 0x1p32, 0x1p16, 0x1p8, 0x1p4, 0x1p2, 2, 1};
    for (int i = 0; i < 8; factor = roots[i++]) {
        if (bound * factor <= magnitude) bound *= factor, exponent += 128 >> i;
    }
    return exponent;
}

template <typename Real>
constexpr Real round_to_whole(Real value, RoundMode mode)
{
    const bool negative = value < 0;
    const Real magnitude = negative ? -value : value;
    if (value == 0 || !(magnitude < 0x1p63)) return value;
    const auto whole = static_cast<uint64_t>(magnitude);
    const Real fraction = magnitude - whole;
    bool away = false;
    switch (mode) {
        case RoundMode::CAST_NONE:
        case RoundMode::CAST_RINT:
            away = fraction > 0.5 || (fraction == 0.5 && whole % 2);
            break;
        case RoundMode::CAST_FLOOR:
            away = fraction > 0 && negative;
            break;
        case RoundMode::CAST_CEIL:
            away = fraction > 0 && !negative;
            break;
        case RoundMode::CAST_ROUND:
            away = fraction >= 0.5;
            break;
        case RoundMode::CAST_TRUNC:
            break;
        case RoundMode::CAST_ODD:
            away = fraction > 0 && whole % 2 == 0;
            break;
    }
    const auto rounded = static_cast<Real>(whole + away);
    return negative ? -rounded : rounded;
}

// Rounds to a value that an IEEE format of these widths can hold.
template <int kExponentBits, int kFractionBits, typename Real>
constexpr Real round_to_format(Real value, RoundMode mode)
{
    constexpr int bias = (1 << (kExponentBits - 1)) - 1;
    constexpr double largest = power_of_two(bias) * (2 - power_of_two(-kFractionBits));
    const Real magnitude = value < 0 ? -value : value;
    if (!(magnitude < kInfinity)) return value;
    const Real step = power_of_two(exponent_of(magnitude, 1 - bias) - kFractionBits);
    const Real rounded = round_to_whole(value / step, mode) * step;
    if (-largest <= rounded && rounded <= largest) return rounded;
    const bool stays_finite = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                              mode == (value < 0 ? RoundMode::CAST_CEIL : RoundMode::CAST_FLOOR);
    return (value < 0 ? -1 : 1) * (stays_finite ? largest : kInfinity);
}

template <typename To, typename From>
To same_bits(From from)
{
    To to;
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

template <int kExponentBits>
class Float16 {
public:
    Float16() = default;
    constexpr Float16(double value) : Float16(value, RoundMode::CAST_RINT) {}
    constexpr Float16(double value, RoundMode mode)
        : bits_(
              mode == RoundMode::CAST_RINT && !__builtin_is_constant_evaluated()
                  ? nearest(value)
                  : encode(round_to_format<kExponentBits, kFractionBits>(value, mode)))
    {
    }

    constexpr operator float() const
    {
        if (!__builtin_is_constant_evaluated() && (bits_ & kTop) != kTop) return finite_value();
        const int field = (bits_ & kTop) >> kFractionBits, fraction = bits_ % kOne;
        if ((bits_ & kTop) == kTop && fraction) return std::numeric_limits<float>::quiet_NaN();
        const double magnitude = (bits_ & kTop) == kTop ? kInfinity
                                 : field ? (kOne + fraction) * power_of_two(field - kBias - kFractionBits)
                                         : fraction * power_of_two(1 - kBias - kFractionBits);
        return static_cast<float>(bits_ & kSign ? -magnitude : magnitude);
    }

    constexpr Float16 operator-() const { return -float(*this); }
    constexpr Float16& operator+=(float other) { return *this = *this + other; }
    constexpr Float16& operator-=(float other) { return *this = *this - other; }
    constexpr Float16& operator*=(float other) { return *this = *this * other; }
    constexpr Float16& operator/=(float other) { return *this = *this / other; }

private:
    static constexpr int kFractionBits = 15 - kExponentBits, kBias = (1 << (kExponentBits - 1)) - 1;
    static constexpr int kSign = 0x8000, kOne = 1 << kFractionBits, kTop = kSign - kOne;

    static constexpr uint16_t encode(double exact)
    {
        if (exact != exact) return kSign - 1;
        const int sign = __builtin_copysign(1.0, exact) < 0 ? kSign : 0;
        const double magnitude = sign ? -exact : exact;
        if (magnitude == kInfinity) return sign | kTop;
        // A normal number's leading one carries into the exponent's field.
        const int exponent = exponent_of(magnitude, 1 - kBias);
        return sign | ((exponent + kBias - 1) * kOne + int(magnitude * power_of_two(kFractionBits - exponent)));
    }

    // These two are several times as quick, and cannot be constexpr. Adding a power of two whose last bit is worth
    // this format's rounds a number, and leaves its digits at the end of the sum.
    static uint16_t nearest(double value)
    {
        const uint64_t magnitude = same_bits<uint64_t>(__builtin_fabs(value));
        const int exponent = int(magnitude >> 52) - 1023, kept = exponent < 1 - kBias ? 1 - kBias : exponent;
        const int sign = same_bits<int64_t>(value) < 0 ? kSign : 0;
        if (exponent > kBias) return value != value ? kSign - 1 : sign | kTop;
        const uint64_t shifter = uint64_t(kept - kFractionBits + 52 + 1023) << 52;
        const uint64_t digits = same_bits<uint64_t>(__builtin_fabs(value) + same_bits<double>(shifter)) - shifter;
        return sign | ((kept + kBias - 1) * kOne + digits);
    }

    float finite_value() const
    {
        constexpr float kRebias = power_of_two(127 - kBias);
        return same_bits<float>(uint32_t(bits_ & kSign) << 16 | (bits_ % kSign) << (23 - kFractionBits)) * kRebias;
    }

    uint16_t bits_;
};

}  // namespace opgen::host

using half = opgen::host::Float16<5>;
using bfloat16_t = opgen::host::Float16<8>;
using float16_t = half;
using float32_t = float;

namespace AscendC {

// In a tensor two of these share a byte, the first in its low half.
struct int4b_t {
    int4b_t() = default;
    constexpr int4b_t(int value) : storage(value & 15) {}
    constexpr operator int8_t() const { return (storage ^ 8) - 8; }

    uint8_t storage;
};

}  // namespace AscendC

namespace opgen::host {

template <typename T, typename... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

using AscendC::int4b_t;

template <typename T>
constexpr uint32_t kBits = std::is_same_v<T, int4b_t> ? 4 : sizeof(T) * 8;

// What arithmetic on a T is done in. Integers wrap round, as on the device.
template <typename T>
using Wide = std::conditional_t<std::is_integral_v<T>, __int128_t, double>;

// What Cast does to one element. Integers saturate, and NaN becomes 0.
template <typename To, typename From>
To convert_number(From from, RoundMode mode)
{
    // A long double holds any 64-bit integer.
    using Real = std::conditional_t<sizeof(From) == 8 && std::is_integral_v<From>, long double, double>;
    const Real value = from;
    if constexpr (std::is_same_v<To, int4b_t>) {
        const int whole = convert_number<int8_t>(from, mode);
        return whole < -8 ? -8 : whole > 7 ? 7 : whole;
    } else if constexpr (std::is_integral_v<To>) {
        using Limits = std::numeric_limits<To>;
        const Real whole = round_to_whole(value, mode);
        if (whole != whole) return 0;
        return whole <= Real(Limits::min()) ? Limits::min() : whole >= Real(Limits::max()) ? Limits::max() : To(whole);
    } else if constexpr (std::is_same_v<To, From>) {
        return round_to_whole(value, mode);
    } else if constexpr (std::is_same_v<To, float>) {
        return round_to_format<8, 23>(value, mode);
    } else {
        return To(value, mode);
    }
}

}  // namespace opgen::host
