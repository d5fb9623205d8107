// The high-level math calls. CANN builds them from polynomials; here each is the C library's value in double
// precision, rounded once. Each takes an optional temporary buffer and an optional count.
#pragma once

#include "opgen_arithmetic.h"

namespace opgen::host {

inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

// The tanh approximation, which is the one that CANN documents.
inline double gelu(double x) { return x * logistic(1.5957691216057308 * (x + 0.044715 * x * x * x)); }

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_MATH(name, value)                                                                                      \
    template <typename T, bool = false, bool = false>                                                                \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, OPGEN_SITE)                      \
    {                                                                                                                \
        OPGEN_REQUIRE_DTYPE(name, emu::is_real<T>);                                                                  \
        const auto lanes = emu::counted<T>(#name, site, count);                                                      \
        emu::elementwise(dst, lanes, {1, 8}, [](double a) { return value; }, emu::source(src, lanes));               \
    }                                                                                                                \
    template <typename T, bool = false, bool = false>                                                                \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, OPGEN_SITE)                                      \
    {                                                                                                                \
        name(dst, src, src.GetSize(), site);                                                                         \
    }                                                                                                                \
    template <typename T, bool = false, bool = false>                                                                \
    void name(                                                                                                       \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, uint32_t count,   \
        OPGEN_SITE)                                                                                                  \
    {                                                                                                                \
        name(dst, src, count, site);                                                                                 \
        emu::check_scratch(scratch);                                                                                 \
    }                                                                                                                \
    template <typename T, bool = false, bool = false>                                                                \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, OPGEN_SITE) \
    {                                                                                                                \
        name(dst, src, scratch, src.GetSize(), site);                                                                \
    }

OPGEN_MATH(Sin, std::sin(a))
OPGEN_MATH(Cos, std::cos(a))
OPGEN_MATH(Tan, std::tan(a))
OPGEN_MATH(Asin, std::asin(a))
OPGEN_MATH(Acos, std::acos(a))
OPGEN_MATH(Atan, std::atan(a))
OPGEN_MATH(Sinh, std::sinh(a))
OPGEN_MATH(Cosh, std::cosh(a))
OPGEN_MATH(Tanh, std::tanh(a))
OPGEN_MATH(Asinh, std::asinh(a))
OPGEN_MATH(Acosh, std::acosh(a))
OPGEN_MATH(Atanh, std::atanh(a))
OPGEN_MATH(Log, std::log(a))
OPGEN_MATH(Log2, std::log2(a))
OPGEN_MATH(Log10, std::log10(a))
OPGEN_MATH(Erf, std::erf(a))
OPGEN_MATH(Erfc, std::erfc(a))
OPGEN_MATH(Lgamma, std::lgamma(a))
OPGEN_MATH(Floor, std::floor(a))
OPGEN_MATH(Ceil, std::ceil(a))
OPGEN_MATH(Trunc, std::trunc(a))
OPGEN_MATH(Round, std::nearbyint(a))
OPGEN_MATH(Rint, std::nearbyint(a))
OPGEN_MATH(Frac, a - std::trunc(a))
OPGEN_MATH(Sign, (a > 0) - (a < 0))
OPGEN_MATH(Sigmoid, emu::logistic(a))
OPGEN_MATH(Silu, a* emu::logistic(a))
OPGEN_MATH(Gelu, emu::gelu(a))
OPGEN_MATH(FasterGelu, a* emu::logistic(1.702 * a))
#undef OPGEN_MATH

// `First` and `Second` are each a tensor or a scalar.
#define OPGEN_MATH_OF_TWO(name, First, Second, dtypes, value)                                                        \
    template <typename T, bool = false>                                                                              \
    void name(const LocalTensor<T>& dst, const First<T>& first, const Second<T>& second, uint32_t count, OPGEN_SITE) \
    {                                                                                                                \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                                           \
        const auto lanes = emu::counted<T>(#name, site, count);                                                      \
        emu::elementwise(                                                                                            \
            dst, lanes, {1, 8}, [](emu::Wide<T> a, emu::Wide<T> b) { return value; }, emu::source(first, lanes),     \
            emu::source(second, lanes));                                                                             \
    }                                                                                                                \
    template <typename T, bool = false>                                                                              \
    void name(const LocalTensor<T>& dst, const First<T>& first, const Second<T>& second, OPGEN_SITE)                 \
    {                                                                                                                \
        name(dst, first, second, dst.GetSize(), site);                                                               \
    }                                                                                                                \
    template <typename T, bool = false>                                                                              \
    void name(                                                                                                       \
        const LocalTensor<T>& dst, const First<T>& first, const Second<T>& second,                                   \
        const LocalTensor<uint8_t>& scratch, uint32_t count, OPGEN_SITE)                                             \
    {                                                                                                                \
        name(dst, first, second, count, site);                                                                       \
        emu::check_scratch(scratch);                                                                                 \
    }                                                                                                                \
    template <typename T, bool = false>                                                                              \
    void name(                                                                                                       \
        const LocalTensor<T>& dst, const First<T>& first, const Second<T>& second,                                   \
        const LocalTensor<uint8_t>& scratch, OPGEN_SITE)                                                             \
    {                                                                                                                \
        name(dst, first, second, scratch, dst.GetSize(), site);                                                      \
    }

#define OPGEN_POWER(First, Second) \
    OPGEN_MATH_OF_TWO(             \
        Power, First, Second, (emu::is_one_of<T, half, float, int32_t>), emu::Wide<T>(std::pow(double(a), double(b))))

OPGEN_POWER(LocalTensor, LocalTensor)
OPGEN_POWER(LocalTensor, emu::Scalar)
OPGEN_POWER(emu::Scalar, LocalTensor)
OPGEN_MATH_OF_TWO(Fmod, LocalTensor, LocalTensor, emu::is_real<T>, std::fmod(a, b))
OPGEN_MATH_OF_TWO(Xor, LocalTensor, LocalTensor, emu::is_bits<T>, a ^ b)
#undef OPGEN_POWER
#undef OPGEN_MATH_OF_TWO

#define OPGEN_CLAMP(name, instruction)                                                                                \
    template <typename T, bool = false>                                                                               \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scalar<T> bound, uint32_t count, OPGEN_SITE) \
    {                                                                                                                 \
        instruction(dst, src, bound, count, site);                                                                    \
    }                                                                                                                 \
    template <typename T, bool = false>                                                                               \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,                    \
        emu::Scalar<T> bound, uint32_t count, OPGEN_SITE)                                                             \
    {                                                                                                                 \
        instruction(dst, src, bound, count, site);                                                                    \
        emu::check_scratch(scratch);                                                                                  \
    }

OPGEN_CLAMP(ClampMax, Mins)
OPGEN_CLAMP(ClampMin, Maxs)
#undef OPGEN_CLAMP

template <typename T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, emu::Scalar<T> beta, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Swish, emu::is_real<T>);
    const auto lanes = emu::counted<T>("Swish", site, count);
    emu::elementwise(
        dst, lanes, {1, 8}, [=](double a) { return a * emu::logistic(beta * a); }, emu::source(src, lanes));
}

}  // namespace AscendC
