// What a kernel asks of its surroundings: its block and workspace, flags, printing, assertions and helpers.
#pragma once

#include <cassert>
#include <cmath>

#include "opgen_tensors.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace opgen::host {

constexpr int kEventIds = 8;

constexpr uint8_t event_between(pipe_t from, pipe_t to) { return from * 16 + to; }

inline void set_flag(int event, int id, Site site)
{
    Core& state = enter("SetFlag", site);
    if (id < 0 || id >= kEventIds) fault("is given event {}; there are {}", id, kEventIds);
    state.flags.push_back({event, id, site});
}

inline void wait_flag(int event, int id, Site site)
{
    std::vector<Flag>& flags = enter("WaitFlag", site).flags;
    for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
        if (flag->event == event && flag->id == id) return void(flags.erase(flag));
    }
    fault("would wait for ever: no SetFlag has set event {}", id);
}

template <typename T>
auto printable(T value)
{
    if constexpr (is_one_of<T, half, bfloat16_t>) {
        return double(value);
    } else {
        return value;
    }
}

template <typename... Values>
std::string formatted(const char* format = "", Values... values)
{
    // The last argument is never read; without one, compilers warn of a format that is not a literal.
    std::string text(std::snprintf(nullptr, 0, format, printable(values)..., 0), '\0');
    std::snprintf(text.data(), text.size() + 1, format, printable(values)..., 0);
    return text;
}

}  // namespace opgen::host

inline void pipe_barrier(pipe_t) {}

inline void set_flag(pipe_t from, pipe_t to, int id, OPGEN_SITE)
{
    opgen::host::set_flag(opgen::host::event_between(from, to), id, site);
}

inline void wait_flag(pipe_t from, pipe_t to, int id, OPGEN_SITE)
{
    opgen::host::wait_flag(opgen::host::event_between(from, to), id, site);
}

// Those before KERNEL_TYPE_AIC_ONLY use no cube core.
enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2
};

#define KERNEL_TASK_TYPE_DEFAULT(type) \
    static_assert(type < KERNEL_TYPE_AIC_ONLY, "the host runs vector kernels only, such as KERNEL_TYPE_AIV_ONLY")

#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV

#undef assert
#define assert(...) opgen_assert(::opgen::host::Site(), #__VA_ARGS__, __VA_ARGS__)
#define ascendc_assert(...) assert(__VA_ARGS__)
#define ASSERT(condition) assert(condition)
#define ASCENDC_ASSERT(condition, ...) assert(condition)

#ifndef likely
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#endif

namespace AscendC {

using TEventID = int8_t;

#define OPGEN_EVENT(from, to) from##_##to = emu::event_between(PIPE_##from, PIPE_##to)
enum class HardEvent : uint8_t {
    OPGEN_EVENT(MTE2, V),
    OPGEN_EVENT(V, MTE2),
    OPGEN_EVENT(MTE3, V),
    OPGEN_EVENT(V, MTE3),
    OPGEN_EVENT(MTE2, S),
    OPGEN_EVENT(S, MTE2),
    OPGEN_EVENT(MTE3, S),
    OPGEN_EVENT(S, MTE3),
    OPGEN_EVENT(MTE2, MTE3),
    OPGEN_EVENT(MTE3, MTE2),
    OPGEN_EVENT(S, V),
    OPGEN_EVENT(V, S),
    OPGEN_EVENT(V, V),
};
#undef OPGEN_EVENT

template <HardEvent kEvent>
void SetFlag(int32_t id, OPGEN_SITE)
{
    emu::set_flag(int(kEvent), id, site);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id, OPGEN_SITE)
{
    emu::wait_flag(int(kEvent), id, site);
}

template <pipe_t>
void PipeBarrier()
{
}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
    void SetFlag(TEventID id, OPGEN_SITE) { ::set_flag(kFrom, kTo, id, site); }
    void WaitFlag(TEventID id, OPGEN_SITE) { ::wait_flag(kFrom, kTo, id, site); }
};

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
constexpr uint32_t TOTAL_UB_SIZE = emu::kLocalBytes;

inline int64_t GetBlockIdx() { return emu::core().block; }
inline int64_t GetBlockNum() { return emu::core().blocks; }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRation() { return 1; }
inline int64_t GetTaskRatio() { return 1; }
constexpr int16_t GetDataBlockSizeInBytes() { return emu::kBlockBytes; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
inline void InitSocState() {}

// Only calls outside the subset use the system's part of a workspace, so the host sets none aside.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline void SetSysWorkspace(uint8_t*) {}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>&)
{
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, emu::Scalar<T> value, OPGEN_SITE)
{
    emu::enter("InitGlobalMemory", site);
    uint8_t* to = dst.reach(count * sizeof(T), emu::Access::kWrite);
    for (uint64_t i = 0; i < count; ++i) emu::store(to + i * sizeof(T), value);
}

// What `assert` expands to, since kernels also write `AscendC::assert`.
template <typename... Message>
void opgen_assert(emu::Site site, const char* source, bool condition, Message... message)
{
    if (condition) return;
    emu::enter("assert", site);
    emu::fault("failed: " + (sizeof...(message) ? emu::formatted(message...) : source));
}

[[noreturn]] inline void Trap(OPGEN_SITE)
{
    emu::enter("Trap", site);
    emu::fault("was called");
}

template <typename... Values>
void PRINTF(const char* format, Values... values)
{
    std::fputs(emu::formatted(format, values...).c_str(), stdout);
    std::fflush(stdout);
}

template <typename... Values>
void printf(const char* format, Values... values)
{
    PRINTF(format, values...);
}

template <template <typename> class Tensor, typename T>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, OPGEN_SITE)
{
    std::string values;
    for (uint32_t i = 0; i < count; ++i)
        values += emu::formatted(i ? ", %.9g" : "%.9g", double(tensor.GetValue(i, site)));
    PRINTF("DumpTensor: desc=%u [%s]\n", label, values.c_str());
}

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

template <typename A, typename B>
using IsSameType = std::is_same<A, B>;

template <bool kCondition, typename A, typename B>
using Conditional = std::conditional<kCondition, A, B>;

using ::bfloat16_t, ::half;

namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same, std::is_same_v;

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
}  // namespace Std

}  // namespace AscendC

// The device's compiler has these built in.
using AscendC::Std::max, AscendC::Std::min, AscendC::printf, AscendC::PRINTF, AscendC::opgen_assert;
using std::abs, std::sqrt;
constexpr int32_t g_coreType = AscendC::AIV;
inline int64_t get_block_idx() { return AscendC::GetBlockIdx(); }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }

// Objects and not macros, so that a kernel's own variables can have these names.
constexpr struct {
    operator int64_t() const { return get_block_idx(); }
} block_idx;
constexpr struct {
    operator int64_t() const { return get_block_num(); }
} block_num;
