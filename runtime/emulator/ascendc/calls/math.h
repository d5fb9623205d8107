// The high-level math calls. CANN builds them from polynomials; here each is the C library's value in double
// precision, rounded once.
#pragma once

#include "arithmetic.h"
#include "pipes.h"
#include "temporaries.h"

namespace opgen::host {

inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

// The tanh approximation, which is the one that CANN documents.
inline double gelu(double x) { return x * logistic(1.5957691216057308 * (x + 0.044715 * x * x * x)); }

inline double faster_gelu_v2(double x)
{
    const double clipped = smaller(std::fabs(0.7071 * x), 1.769) - 1.769;
    return x * ((x < 0 ? -1 : 1) * (0.5 - 0.1444 * clipped * clipped) + 0.5);
}

inline double digamma(double x)
{
    if (x <= 0 && x == std::floor(x)) return x == 0 ? std::copysign(kInfinity, -x) : NAN;
    if (x < 0) return digamma(1 - x) - M_PI / std::tan(M_PI * x);
    if (x < 20) return digamma(x + 1) - 1 / x;
    const double small = 1 / (x * x);
    return std::log(x) - 0.5 / x - small * (1.0 / 12 - small * (1.0 / 120 - small / 252));
}

// The count of a call that is given none, and takes the whole tensor.
constexpr int64_t kWhole = INT64_MIN;

inline int64_t count_or(int64_t count, uint32_t size) { return count == kWhole ? size : count; }

enum class Overlap { kForbidden, kAllowed };

template <typename T, typename U>
Array<U> input(const LocalTensor<U>& tensor, const Array<T>& dst, Overlap overlap)
{
    const Array<U> src = reads(tensor, dst.count);
    if (overlap == Overlap::kForbidden) check_apart(dst, src);
    return src;
}

template <typename T, typename U, typename = std::enable_if_t<std::is_convertible_v<U, double>>>
Uniform<U> input(U scalar, const Array<T>&, Overlap)
{
    return {scalar};
}

// Sets each element of `dst` from those of `sources`, which are tensors or scalars.
template <typename T, typename Function, typename... Sources>
Array<T> map(
    const char* call,
    Site site,
    Overlap overlap,
    const LocalTensor<T>& dst,
    int64_t count,
    Function function,
    const Sources&... sources)
{
    const Array<T> to = writes(dst, counted<T>(call, site, count).count);
    barrier(PIPE_V);
    [&](const auto&... from) {
        for (uint64_t i = 0; i < to.count; ++i) to.set(i, static_cast<T>(function(from[i]...)));
    }(input(sources, to, overlap)...);
    return to;
}

// A device also leaves its work there. How far that goes depends on the count, so only a repeat gets poison.
template <typename T>
void spoil_scratch(const LocalTensor<uint8_t>& scratch, uint32_t least, const Array<T>& result)
{
    uint8_t* const data = use_scratch(scratch, least);
    const uint64_t result_bytes = bytes_of<T>(result.count);
    const uint64_t bytes =
        smaller(smaller<uint64_t>(scratch.GetLength(), result_bytes), smaller<uint64_t>(least, kRepeatBytes));
    if (data + bytes <= result.data || result.data + result_bytes <= data) std::memset(data, kPoison, bytes);
}

// Stands for the temporary buffer of a high-level call that is given none, and takes what InitBuffer has left.
struct NoScratch {};

template <typename T>
void spoil_scratch(NoScratch, uint32_t least, const Array<T>& result)
{
    if (core().buffers.pipe) spoil_scratch(stack_buffer(), least, result);
}

// A slice's length runs to the end of its buffer, so only the bytes that the call is known to need count.
inline KeptApart keep_apart(const char* call, const LocalTensor<uint8_t>& scratch, uint32_t least = 0)
{
    return {
        scratch.view, forbids_shared_temporary(call) ? smaller<uint32_t>(scratch.GetLength(), least ? least : 1) : 0};
}

inline KeptApart keep_apart(const char* call, NoScratch, uint32_t least = 0)
{
    return keep_apart(call, stack_buffer(), least);
}

}  // namespace opgen::host

// Most high-level calls come with a temporary buffer and without. `define` puts its arguments where that parameter
// goes, and without it the name is that of a constant.
#define OPGEN_SCRATCH_OR_NOT(define, ...) \
    define(__VA_ARGS__, ) define(__VA_ARGS__, [[maybe_unused]] const LocalTensor<uint8_t>& opgen_scratch, )

namespace AscendC {

inline constexpr emu::NoScratch opgen_scratch;

// `Options` are template parameters that choose among the device's algorithms.
#define OPGEN_MATH_FORM(name, Options, overlap, value, ...)                                                        \
    template <typename T, bool kReusesSource = false, Options...>                                                  \
    void name(                                                                                                     \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ int64_t count = emu::kWhole, OPGEN_SITE) \
    {                                                                                                              \
        OPGEN_REQUIRE_DTYPE(name, emu::is_real<T>);                                                                \
        constexpr uint32_t kLeast = kReusesSource ? 0 : emu::least_temporary_bytes(#name, sizeof(T));              \
        emu::Array<T> result;                                                                                      \
        {                                                                                                          \
            [[maybe_unused]] const auto apart = emu::keep_apart(#name, opgen_scratch, kLeast);                     \
            result = emu::map(                                                                                     \
                #name, site, emu::Overlap::overlap, dst, emu::count_or(count, src.GetSize()),                      \
                [](double a) { return value; }, src);                                                              \
        }                                                                                                          \
        emu::spoil_scratch(opgen_scratch, kLeast, result);                                                         \
    }
#define OPGEN_MATH(name, value) OPGEN_SCRATCH_OR_NOT(OPGEN_MATH_FORM, name, const auto&, kForbidden, value)
#define OPGEN_MATH_IN_PLACE(name, value) OPGEN_SCRATCH_OR_NOT(OPGEN_MATH_FORM, name, bool, kAllowed, value)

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
OPGEN_MATH(Digamma, emu::digamma(a))
OPGEN_MATH(Floor, std::floor(a))
OPGEN_MATH(Ceil, std::ceil(a))
OPGEN_MATH(Rint, std::nearbyint(a))
OPGEN_MATH(Frac, a - std::trunc(a))
OPGEN_MATH(Sign, (a > 0) - (a < 0))
OPGEN_MATH(Sigmoid, emu::logistic(a))
OPGEN_MATH(Silu, a* emu::logistic(a))
OPGEN_MATH_IN_PLACE(Trunc, std::trunc(a))
OPGEN_MATH_IN_PLACE(Round, std::nearbyint(a))
OPGEN_MATH_IN_PLACE(Gelu, emu::gelu(a))
OPGEN_MATH_IN_PLACE(FasterGelu, a* emu::logistic(1.702 * a))
OPGEN_MATH_IN_PLACE(FasterGeluV2, emu::faster_gelu_v2(a))
#undef OPGEN_MATH_IN_PLACE
#undef OPGEN_MATH
#undef OPGEN_MATH_FORM

// `First` and `Second` are each a tensor or a scalar.
#define OPGEN_MATH_FORM(name, First, Second, dtypes, value, ...)                                                      \
    template <typename T, bool = false, const auto & ...>                                                             \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const First& first, const Second& second, __VA_ARGS__ int64_t count = emu::kWhole, \
        OPGEN_SITE)                                                                                                   \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, dtypes);                                                                            \
        [[maybe_unused]] const auto apart = emu::keep_apart(#name, opgen_scratch);                                    \
        emu::map(                                                                                                     \
            #name, site, emu::Overlap::kForbidden, dst, emu::count_or(count, dst.GetSize()),                          \
            [](emu::Wide<T> a, emu::Wide<T> b) { return value; }, first, second);                                     \
    }
#define OPGEN_MATH(name, ...) OPGEN_SCRATCH_OR_NOT(OPGEN_MATH_FORM, name, LocalTensor<T>, LocalTensor<T>, __VA_ARGS__)
#define OPGEN_POWER(First, Second)                                                        \
    OPGEN_SCRATCH_OR_NOT(                                                                 \
        OPGEN_MATH_FORM, Power, First, Second, (emu::is_one_of<T, half, float, int32_t>), \
        emu::Wide<T>(std::pow(double(a), double(b))))

OPGEN_POWER(LocalTensor<T>, LocalTensor<T>)
OPGEN_POWER(LocalTensor<T>, T)
OPGEN_POWER(T, LocalTensor<T>)
OPGEN_MATH(Fmod, emu::is_real<T>, std::fmod(a, b))
OPGEN_MATH(Hypot, emu::is_real<T>, std::hypot(a, b))
OPGEN_MATH(Xor, emu::is_bits<T>, a ^ b)
OPGEN_MATH(GeGLU, emu::is_real<T>, a* emu::gelu(b))
OPGEN_MATH(ReGlu, (emu::is_one_of<T, half, bfloat16_t, float>), a* emu::larger(b, 0.0))
#undef OPGEN_POWER
#undef OPGEN_MATH
#undef OPGEN_MATH_FORM

#define OPGEN_CLAMP(name, keep, ...)                                                                                 \
    template <typename T, bool = false>                                                                              \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ T bound, uint32_t count, OPGEN_SITE) \
    {                                                                                                                \
        OPGEN_REQUIRE_DTYPE(name, emu::is_number<T>);                                                                \
        [[maybe_unused]] const auto apart = emu::keep_apart(#name, opgen_scratch);                                   \
        emu::map(#name, site, emu::Overlap::kForbidden, dst, count, emu::keep<T>, src, bound);                       \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_CLAMP, ClampMax, smaller)
OPGEN_SCRATCH_OR_NOT(OPGEN_CLAMP, ClampMin, larger)
#undef OPGEN_CLAMP

// The second template argument is how many terms of a series the device adds.
#define OPGEN_EXP(name, ...)                                                                                    \
    template <typename T, uint8_t, bool = false>                                                                \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count, OPGEN_SITE)     \
    {                                                                                                           \
        OPGEN_REQUIRE_DTYPE(name, emu::is_real<T>);                                                             \
        [[maybe_unused]] const auto apart = emu::keep_apart(#name, opgen_scratch);                              \
        emu::map(#name, site, emu::Overlap::kForbidden, dst, count, [](double a) { return std::exp(a); }, src); \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_EXP, Exp)
#undef OPGEN_EXP

#define OPGEN_SWIGLU(name, ...)                                                                                       \
    template <typename T, bool = false>                                                                               \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,                \
        __VA_ARGS__ int64_t count = emu::kWhole, OPGEN_SITE)                                                          \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, emu::is_real<T>);                                                                   \
        [[maybe_unused]] const auto apart = emu::keep_apart(#name, opgen_scratch);                                    \
        const auto gate = [=](double a, double b) { return a * b * emu::logistic(beta * b); };                        \
        emu::map(#name, site, emu::Overlap::kForbidden, dst, emu::count_or(count, src0.GetSize()), gate, src0, src1); \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_SWIGLU, SwiGLU)
#undef OPGEN_SWIGLU

template <typename T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, T beta, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Swish, emu::is_real<T>);
    emu::map(
        "Swish", site, emu::Overlap::kForbidden, dst, count, [=](double a) { return a * emu::logistic(beta * a); },
        src);
}

template <typename T, typename U, bool = false>
void Axpy(
    const LocalTensor<T>& dst,
    const LocalTensor<U>& src,
    U scalar,
    const LocalTensor<uint8_t>&,
    uint32_t count,
    OPGEN_SITE)
{
    Axpy(dst, src, scalar, count, site);
}

#if __NPU_ARCH__ == 3510
// Choices among the device's algorithms, all of which give one value here.
#define OPGEN_ALGORITHMS(name, ...)     \
    enum class name##Algo{__VA_ARGS__}; \
    struct name##Config {               \
        name##Algo algo = {};           \
    };

OPGEN_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
OPGEN_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
OPGEN_ALGORITHMS(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
OPGEN_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION)
OPGEN_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
OPGEN_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH)
#undef OPGEN_ALGORITHMS

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };

struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

// Any source may be a scalar.
#define OPGEN_UNWRAP(...) __VA_ARGS__
#define OPGEN_MATH_FORM(name, parameters, sources, function, ...)                                         \
    template <const auto&..., typename T, typename A, typename B = void, typename C = void>               \
    void name(const LocalTensor<T>& dst, OPGEN_UNWRAP parameters, __VA_ARGS__ uint32_t count, OPGEN_SITE) \
    {                                                                                                     \
        emu::map(#name, site, emu::Overlap::kForbidden, dst, count, function, OPGEN_UNWRAP sources);      \
    }
#define OPGEN_MATH(...) OPGEN_SCRATCH_OR_NOT(OPGEN_MATH_FORM, __VA_ARGS__)
#define OPGEN_OF_ONE(name, value) OPGEN_MATH(name, (const A& a), (a), [](auto a) { return value; })
#define OPGEN_OF_TWO(name, value) \
    OPGEN_MATH(name, (const A& a, const B& b), (a, b), [](auto a, auto b) { return value; })
#define OPGEN_OF_THREE(name, value)                            \
    OPGEN_MATH(                                                \
        name, (const A& a, const B& b, const C& c), (a, b, c), \
        [](emu::Wide<T> a, emu::Wide<T> b, emu::Wide<T> c) { return value; })

OPGEN_OF_ONE(IsInf, std::isinf(float(a)))
OPGEN_OF_ONE(IsNan, std::isnan(float(a)))
OPGEN_OF_ONE(BitwiseNot, ~a)
OPGEN_OF_ONE(LogicalNot, !a)
OPGEN_OF_TWO(BitwiseAnd, a& b)
OPGEN_OF_TWO(BitwiseOr, a | b)
OPGEN_OF_TWO(BitwiseXor, a ^ b)
OPGEN_OF_TWO(LogicalAnd, a&& b)
OPGEN_OF_TWO(LogicalOr, a || b)
OPGEN_OF_TWO(LogicalXor, !a != !b)
OPGEN_OF_THREE(Clamp, emu::smaller(emu::larger(a, b), c))
OPGEN_OF_THREE(Fma, a* b + c)
#undef OPGEN_OF_THREE
#undef OPGEN_OF_TWO
#undef OPGEN_OF_ONE
#undef OPGEN_MATH
#undef OPGEN_MATH_FORM
#undef OPGEN_UNWRAP

// These two have no configuration, so their template arguments start with dtypes.
template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count, OPGEN_SITE)
{
    emu::map("IsFinite", site, emu::Overlap::kForbidden, dst, count, [](float a) { return std::isfinite(a); }, src);
}

template <typename T, typename A, typename B, typename C>
void Where(
    const LocalTensor<T>& dst, const A& a, const B& b, const LocalTensor<C>& condition, uint32_t count, OPGEN_SITE)
{
    const auto choose = [](T first, T second, bool takes_first) { return takes_first ? first : second; };
    emu::map("Where", site, emu::Overlap::kForbidden, dst, count, choose, a, b, condition);
}
#endif

}  // namespace AscendC
