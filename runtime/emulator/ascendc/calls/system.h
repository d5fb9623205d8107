// What a kernel asks of its surroundings: its block, workspace and tiling, printing and assertions.
#pragma once

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tensors.h"

namespace opgen::host {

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

template <typename Read>
void dump(uint32_t label, uint32_t count, Read read)
{
    barrier(PIPE_ALL);
    std::string values;
    for (uint32_t i = 0; i < count; ++i) values += formatted(i ? ", %.9g" : "%.9g", double(read(i)));
    print("DumpTensor: desc=" + std::to_string(label) + " [" + values + "]\n");
}

// An operator's tiling is checked against what its tiling function wrote, and any other against its tensor.
template <typename Tiling>
Tiling tiling_data(const void* address, uint64_t offset = 0, OPGEN_SITE)
{
    const Environment& given = enter("GET_TILING_DATA", site).environment;
    const auto start = reinterpret_cast<uintptr_t>(address);
    Tiling tiling;
    if (address != given.tiling || !address) {
        GlobalView{start, start + offset, 1, true, false}.read(
            {1, sizeof tiling, 0}, reinterpret_cast<uint8_t*>(&tiling));
    } else if (offset + sizeof tiling > given.tiling_bytes) {
        fault("reads {} bytes, but the tiling function wrote {}", offset + sizeof tiling, given.tiling_bytes);
    } else {
        std::memcpy(static_cast<void*>(&tiling), static_cast<const uint8_t*>(address) + offset, sizeof tiling);
    }
    return tiling;
}

}  // namespace opgen::host

// CANN's build looks for this line before it compiles, so that GET_TILING_DATA also works above it. A build that
// has done the same defines OPGEN_TILING_TYPE.
#define REGISTER_TILING_DEFAULT(...) using OpgenTiling [[maybe_unused]] = __VA_ARGS__
#ifndef OPGEN_TILING_TYPE
#define OPGEN_TILING_TYPE OpgenTiling
#endif
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) type name = ::opgen::host::tiling_data<type>(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(OPGEN_TILING_TYPE, name, address)
#define GET_TILING_DATA_MEMBER(type, member, name, address) \
    auto name = ::opgen::host::tiling_data<decltype(type::member)>(address, __builtin_offsetof(type, member));
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, address) \
    GET_TILING_DATA_WITH_STRUCT(type, name##_copy, address) const type* name = &name##_copy;
#define TILING_KEY_VAR (::opgen::host::core().environment.tiling_key)
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

// Those before KERNEL_TYPE_AIC_ONLY use no cube core.
enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2
};

#ifdef OPGEN_CUBE_SIDE
// As CANN's does, the build reads these from the preprocessed source.
#define KERNEL_TASK_TYPE_DEFAULT(type) KERNEL_TASK_TYPE(, type)
#define KERNEL_TASK_TYPE(key, type) OPGEN_TASK_TYPE(key; type;)
#else
#define KERNEL_TASK_TYPE_DEFAULT(type) \
    static_assert(type < KERNEL_TYPE_AIC_ONLY, OPGEN_NOT_ON_HOST #type " needs a cube core");
#define KERNEL_TASK_TYPE(key, type) KERNEL_TASK_TYPE_DEFAULT(type)
#endif

#define ASCEND_IS_AIV constexpr(!::opgen::host::kIsCubeSide)
#define ASCEND_IS_AIC constexpr(::opgen::host::kIsCubeSide)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV

#undef assert
#define assert(...) opgen_assert(::opgen::host::Site(), #__VA_ARGS__, __VA_ARGS__)
#define ascendc_assert(...) assert(__VA_ARGS__)
#define ASSERT(...) assert(bool(__VA_ARGS__))
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASSERT(condition)
#define KERNEL_LOG(...)

#ifndef likely
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#endif

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
constexpr uint32_t TOTAL_UB_SIZE = emu::kChip.ub_bytes;
constexpr size_t RESERVED_WORKSPACE = emu::kChip.system_workspace_bytes;
// CANN has it for Lgamma, and kernels have come to use it.
constexpr float PI = 3.14159265358979323846f;

inline int64_t GetBlockIdx() { return emu::core().index(); }
inline int64_t GetBlockNum() { return emu::core().blocks; }
inline int64_t GetSubBlockIdx() { return emu::core().part; }
inline int64_t GetSubBlockNum() { return emu::core().parts(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
constexpr int16_t GetDataBlockSizeInBytes() { return emu::kBlockBytes; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
inline uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE; }
constexpr uint32_t GetVecLen() { return emu::kRepeatBytes; }

// The host counts no cycles; this only goes forward, fast enough for a time limit to run out.
inline int64_t GetSystemCycle() { return emu::registers().cycles += 1024; }

inline void InitSocState()
{
    emu::Registers& registers = emu::registers();
    registers.mask[0] = registers.mask[1] = ~0ull;
    registers.mask_is_count = false;
    registers.atomic = nullptr;
}

inline uint8_t* GetSysWorkSpacePtr() { return emu::core().environment.system_workspace; }

inline void SetSysWorkspaceForce(uint8_t* workspace)
{
    emu::core().environment.system_workspace = workspace;
    emu::core().environment.has_system_workspace = true;
}

inline void SetSysWorkSpacePtr(uint8_t* workspace) { SetSysWorkspaceForce(workspace); }

// From CANN 9.0 on, only a 310P's GetUserWorkspace sees what this sets.
inline void SetSysWorkspace(uint8_t* workspace)
{
    if (emu::kIs310P && !GetSysWorkSpacePtr()) SetSysWorkspaceForce(workspace);
}

// As on a device, the argument is ignored.
inline uint8_t* GetUserWorkspace(uint8_t*, OPGEN_SITE)
{
    if (!emu::enter("GetUserWorkspace", site).environment.has_system_workspace)
        emu::fault("has no system workspace to start from; pass `workspace` in `launch`, or call SetSysWorkspaceForce");
    return emu::user_workspace();
}

// Hints and probes, which change no value.
inline void ICachePreLoad(int64_t) {}
inline int64_t GetICachePreloadStatus() { return 0; }
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
inline void PrintTimeStamp(uint32_t) {}

template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>& tensor, T offset)
{
    emu::preload_cache(tensor.view().address + offset);
}

template <typename T>
void OOMCheckAddrRange(T*, uint64_t)
{
}

template <int = 1>
void Nop()
{
}

// What `assert` expands to, since kernels also write `AscendC::assert`.
template <typename... Message>
void opgen_assert(emu::Site site, const char* source, bool condition, Message... message)
{
    if (condition) return;
    emu::enter("assert", site);
    if constexpr (sizeof...(message)) emu::give_up("failed: {}", {emu::formatted(message...).c_str()});
    emu::give_up("failed: {}", {source});
}

[[noreturn]] inline void Trap(OPGEN_SITE)
{
    emu::enter("Trap", site);
    emu::give_up("was called");
}

template <typename... Values>
void PRINTF(const char* format, Values... values)
{
    emu::print(emu::formatted(format, values...));
}

template <typename... Values>
void printf(const char* format, Values... values)
{
    PRINTF(format, values...);
}

template <template <typename> class Tensor, typename T>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, OPGEN_SITE)
{
    emu::dump(label, count, [&](uint32_t i) { return tensor.GetValue(i, site); });
}

template <template <typename> class Tensor, typename T>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo&, OPGEN_SITE)
{
    DumpTensor(tensor, label, count, site);
}

template <template <typename> class Tensor, typename T>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count, OPGEN_SITE)
{
    DumpTensor(tensor[offset], label, count, site);
}

}  // namespace AscendC

// The device's compiler has these built in.
using AscendC::GetSysWorkSpacePtr, AscendC::SetSysWorkSpacePtr;
using AscendC::printf, AscendC::PRINTF, AscendC::opgen_assert;
constexpr int32_t g_coreType = opgen::host::kIsCubeSide ? AscendC::AIC : AscendC::AIV;
inline int64_t get_block_idx() { return opgen::host::core().block; }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
inline uint64_t sbitset0(uint64_t bits, int64_t place) { return bits & ~(1ull << place); }
inline uint64_t sbitset1(uint64_t bits, int64_t place) { return bits | 1ull << place; }
inline void trap(OPGEN_SITE) { AscendC::Trap(site); }

#define OPGEN_DUMP(name)                                                        \
    template <typename T>                                                       \
    void name(const T* values, uint32_t label, uint32_t count)                  \
    {                                                                           \
        opgen::host::dump(label, count, [&](uint32_t i) { return values[i]; }); \
    }

OPGEN_DUMP(asc_dump_gm)
OPGEN_DUMP(asc_dump_ubuf)
OPGEN_DUMP(asc_dump_l1buf)
OPGEN_DUMP(asc_dump_cbuf)
#undef OPGEN_DUMP

// Objects and not macros, so that a kernel's own variables can have these names.
constexpr struct {
    operator int64_t() const { return get_block_idx(); }
} block_idx;
constexpr struct {
    operator int64_t() const { return get_block_num(); }
} block_num;

// Some kernels define a variable of this type for CANN's runtime.
struct OpSystemRunCfg {
    uint64_t l2Cacheoffset;
};
