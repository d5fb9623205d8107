// What a kernel does with single numbers and with types: bits, atomics, limits, rounding up, and `Std`.
#pragma once

#include <cmath>
#include <tuple>

#include "arithmetic.h"
#include "copies.h"

namespace opgen::host {

template <typename T>
GlobalView past_the_cache(const volatile T* address)
{
    const auto start = reinterpret_cast<uintptr_t>(address);
    return {start, start, alignof(T), std::is_integral_v<T>, /*is_cached=*/false};
}

template <typename T>
T& global_element(const volatile T* address, Access access, bool is_atomic = false, Addend addend = {})
{
    GlobalView view = past_the_cache(address);
    view.is_atomic = is_atomic;
    return *reinterpret_cast<T*>(view.reach(sizeof(T), access, addend));
}

template <typename T>
Addend addend_of(const T& value)
{
    return {reinterpret_cast<const uint8_t*>(&value), fold_into<T, Fold::kSum>};
}

template <typename T, typename Update>
T update_atomically(const char* call, Site site, T* address, Addend addend, Update update)
{
    enter(call, site);
    // One that changes nothing is how a kernel polls, as with a lock that is taken.
    if constexpr (std::is_integral_v<T>) {
        const bool only_reads = addend.data && load<T>(addend.data) == 0;
        const T old = global_element(address, Access::kRead, !only_reads);
        if (update(old) == old) return old;
    }
    T& element = global_element(address, Access::kCombine, true, addend);
    const T old = element;
    element = update(old);
    return old;
}

template <int kFirst, int kLast>
constexpr uint64_t kBitRange = ~0ull >> (63 - kLast + kFirst) << kFirst;

}  // namespace opgen::host

namespace AscendC {

using ::bfloat16_t, ::half;

template <int kBit>
int64_t GetBitCount(uint64_t value)
{
    return __builtin_popcountll(kBit ? value : ~value);
}

template <int kBit>
int64_t GetSFFValue(uint64_t value)
{
    return __builtin_ffsll(kBit ? value : ~value) - 1;
}

template <int kBit>
constexpr auto& ScalarGetCountOfValue = GetBitCount<kBit>;
template <int kBit>
constexpr auto& ScalarGetSFFValue = GetSFFValue<kBit>;

inline int64_t CountLeadingZero(uint64_t value) { return value ? __builtin_clzll(value) : 64; }
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value)
{
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <typename From, typename To>
To GetScalarBitcodeValue(From value)
{
    To bits{};
    std::memcpy(static_cast<void*>(&bits), &value, sizeof(From) < sizeof(To) ? sizeof(From) : sizeof(To));
    return bits;
}

template <typename T>
uint64_t GetScalarBitcodeValue(T value)
{
    return GetScalarBitcodeValue<T, uint64_t>(value);
}

template <typename T>
T ReadGmByPassDCache(T* address, OPGEN_SITE)
{
    emu::enter("ReadGmByPassDCache", site);
    return emu::global_element(address, emu::Access::kRead);
}

template <typename T>
void WriteGmByPassDCache(T* address, T value, OPGEN_SITE)
{
    emu::enter("WriteGmByPassDCache", site);
    emu::past_the_cache(address).write({1, sizeof(T), 0}, reinterpret_cast<const uint8_t*>(&value));
}

// Each returns what was there.
#define OPGEN_ATOMIC(name, result, addend, ...)                                                 \
    template <typename T>                                                                       \
    T name(T* address, __VA_ARGS__, OPGEN_SITE)                                                 \
    {                                                                                           \
        static_assert(emu::kIs950 && sizeof(T) >= 4, #name " needs a 950, and 32 or 64 bits");  \
        return emu::update_atomically(                                                          \
            #name, site, address, addend, [=]([[maybe_unused]] T old) -> T { return result; }); \
    }

OPGEN_ATOMIC(AtomicAdd, T(emu::Wide<T>(old) + value), emu::addend_of(value), T value)
OPGEN_ATOMIC(AtomicMax, emu::larger(old, value), {}, T value)
OPGEN_ATOMIC(AtomicMin, emu::smaller(old, value), {}, T value)
OPGEN_ATOMIC(AtomicExch, value, {}, T value)
OPGEN_ATOMIC(AtomicCas, old == expected ? value : old, {}, T expected, T value)
#undef OPGEN_ATOMIC

// The control register keeps what is put in it, but the host's arithmetic has one mode.
template <int8_t kFirst, int8_t kLast>
void SetCtrlSpr(int64_t value)
{
    uint64_t& control = emu::registers().control;
    control ^= (control ^ uint64_t(value) << kFirst) & emu::kBitRange<kFirst, kLast>;
}

template <int8_t kFirst, int8_t kLast>
int64_t GetCtrlSpr()
{
    return (emu::registers().control & emu::kBitRange<kFirst, kLast>) >> kFirst;
}

template <int8_t kFirst, int8_t kLast>
void ResetCtrlSpr()
{
    SetCtrlSpr<kFirst, kLast>(0);
}

template <typename T>
struct NumericLimits {
#define OPGEN_LIMIT(name, standard, of_half, of_bfloat16)                \
    static constexpr T name()                                            \
    {                                                                    \
        if constexpr (std::is_same_v<T, half>) return of_half;           \
        if constexpr (std::is_same_v<T, bfloat16_t>) return of_bfloat16; \
        return std::numeric_limits<T>::standard();                       \
    }                                                                    \
    static void name(const LocalTensor<T>& dst, uint32_t count, OPGEN_SITE) { Duplicate(dst, name(), count, site); }

    OPGEN_LIMIT(Max, max, 65504, 0x1.FEp127)
    OPGEN_LIMIT(Lowest, lowest, -65504, -0x1.FEp127)
    OPGEN_LIMIT(Min, min, 0x1p-14, 0x1p-126)
    OPGEN_LIMIT(DeNormMin, denorm_min, 0x1p-24, 0x1p-133)
    OPGEN_LIMIT(Infinity, infinity, INFINITY, INFINITY)
    OPGEN_LIMIT(QuietNaN, quiet_NaN, NAN, NAN)
#undef OPGEN_LIMIT

    static constexpr T NegativeInfinity() { return -Infinity(); }
    static void NegativeInfinity(const LocalTensor<T>& dst, uint32_t count, OPGEN_SITE)
    {
        Duplicate(dst, NegativeInfinity(), count, site);
    }
};

// With a type for each argument, these give way to a kernel's own functions of the same names.
template <typename A, typename B, typename = std::enable_if_t<std::is_integral_v<A>>>
constexpr auto Ceil(A a, B b)
{
    return b == 0 ? 0 : (a + b - 1) / b;
}

template <typename A, typename B>
constexpr auto DivCeil(A a, B b)
{
    return Ceil(a, b);
}

template <typename A, typename B>
constexpr auto CeilDivision(A a, B b)
{
    return Ceil(a, b);
}

template <typename A, typename B>
constexpr auto AlignUp(A a, B b)
{
    return Ceil(a, b) * b;
}

#if __NPU_ARCH__ == 3510
template <typename T>
constexpr int AlignTo32(T bytes)
{
    return emu::whole_blocks(bytes);
}
#endif

template <typename A, typename B>
using IsSameType = std::is_same<A, B>;

template <bool kCondition, typename A, typename B>
using Conditional = std::conditional<kCondition, A, B>;

template <typename T, typename... Choices>
constexpr bool SupportType()
{
    return emu::is_one_of<T, Choices...>;
}

struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
    static constexpr int32_t GetC0Size() { return emu::kBlockBytes; }
    static constexpr int32_t GetC0Count(int32_t element_bytes) { return emu::kBlockBytes / element_bytes; }
    static void ResetMask() { AscendC::ResetMask(); }
    static void SetOverflow(uint64_t) {}

    template <typename T, bool kSetsMask = true, typename... Mask>
    static void SetMask(Mask... mask)
    {
        if (kSetsMask) SetVectorMask<T>(mask...);
    }
};

namespace Std {

#define OPGEN_TEST(name) using std::name, std::name##_v;
#define OPGEN_CHANGE(name) using std::name, std::name##_t;
// clang-format off
OPGEN_TEST(is_same) OPGEN_TEST(is_array) OPGEN_TEST(is_const) OPGEN_TEST(is_integral) OPGEN_TEST(is_pointer)
OPGEN_TEST(is_reference) OPGEN_TEST(is_void) OPGEN_TEST(is_base_of) OPGEN_TEST(is_convertible) OPGEN_TEST(tuple_size)
OPGEN_CHANGE(conditional) OPGEN_CHANGE(enable_if) OPGEN_CHANGE(add_const) OPGEN_CHANGE(add_cv)
OPGEN_CHANGE(add_volatile) OPGEN_CHANGE(add_pointer) OPGEN_CHANGE(add_lvalue_reference)
OPGEN_CHANGE(add_rvalue_reference) OPGEN_CHANGE(remove_const) OPGEN_CHANGE(remove_cv) OPGEN_CHANGE(remove_volatile)
OPGEN_CHANGE(remove_pointer) OPGEN_CHANGE(remove_reference) OPGEN_CHANGE(decay) OPGEN_CHANGE(tuple_element)
#undef OPGEN_TEST
#undef OPGEN_CHANGE
using std::abs, std::sqrt, std::integral_constant, std::bool_constant, std::true_type, std::false_type;
// clang-format on
using std::index_sequence, std::make_index_sequence, std::declval, std::forward, std::move;
using std::tuple, std::get, std::make_tuple, std::tie, std::forward_as_tuple;

template <typename T>
using is_floating_point = bool_constant<emu::is_one_of<remove_cv_t<T>, half, bfloat16_t, float, double, long double>>;
template <typename T>
constexpr bool is_floating_point_v = is_floating_point<T>::value;
template <typename T, typename... Choices>
constexpr bool is_one_of_v = emu::is_one_of<T, Choices...>;

template <typename A, typename B>
constexpr std::common_type_t<A, B> min(A a, B b)
{
    return b < a ? b : a;
}

template <typename A, typename B>
constexpr std::common_type_t<A, B> max(A a, B b)
{
    return a < b ? b : a;
}

template <typename A, typename B>
constexpr auto ceil_div(A a, B b)
{
    return Ceil(a, b);
}

template <typename A, typename B>
constexpr auto ceil_align(A a, B b)
{
    return AlignUp(a, b);
}

}  // namespace Std

}  // namespace AscendC

// The device's compiler has these built in.
inline int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
using AscendC::Std::abs, AscendC::Std::max, AscendC::Std::min, AscendC::Std::sqrt;
