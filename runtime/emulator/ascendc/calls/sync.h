// Waiting: of one pipe for another, and of one block for others.
#pragma once

#include "../machine/signals.h"
#include "tensors.h"

enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

namespace opgen::host {

// The flags of CrossCoreSetFlag that SyncAll uses.
constexpr int kCubesFlag = 11, kToCubeFlag = 12, kToVectorsFlag = 13, kVectorsFlag = 14, kCrossCoreFlags = 16;
constexpr char kEveryBlock[] = "every block to get here";

// Starts one of the calls that first wait for all of their core's pipes.
inline const Core& enter_drained(const char* call, Site site)
{
    const Core& state = enter(call, site);
    barrier(PIPE_ALL);
    return state;
}

inline const Core& enter_cross_core(const char* call, Site site, uint16_t id)
{
    const Core& state = enter(call, site);
    if (id >= kCrossCoreFlags) fault("is given flag {}; there are {}", id, kCrossCoreFlags);
    // A Matmul hears its answers through two of these flags.
    if (const uint64_t* due = id / 2u < kMostMatmuls ? state.answers_due[id / 2] : nullptr; due && *due)
        report(kUnbalanced, "uses flag {}, through which a Matmul still expects an answer", {id});
    return state;
}

inline void set_cross_core_flag(Site site, uint8_t mode, uint16_t id, pipe_t pipe)
{
    enter_cross_core("CrossCoreSetFlag", site, id);
    if (mode > 2 || (mode == 1 && kIsCubeSide)) fault("is given mode {}, which this core does not have", mode);
    if (pipe == PIPE_S || pipe == PIPE_ALL)
        fault("cannot follow PIPE_S or PIPE_ALL; name the pipe that wrote the data");
    raise_flag(Reach(mode), id, pipe);
}

inline void meet_peers(int flag)
{
    raise_flag(Reach::kAllOfItsKind, flag, PIPE_ALL);
    await_flag(flag, kEveryBlock);
}

// A device counts in such a slot. The host counts elsewhere, so a slot that was prepared stays zero.
inline void check_zeroed(const GlobalTensor<int32_t>& slot)
{
    const auto count = load<int32_t>(slot.view().reserve(kBlockBytes));
    if (count != 0) fault("finds {} in its workspace, which has to start as zeros", count);
}

// Waits until a block's signal is `raised`, or is not, and turns it over. A device keeps it in `workspace`.
inline void turn_signal(const GlobalTensor<int32_t>& workspace, uint32_t block, uint32_t event, bool raised)
{
    if (kIsCubeSide) return;
    if (block >= most_blocks(kChip) || event >= 64)
        fault("is given block {} and event {}, which no chip has", block, event);
    const auto slot = workspace[(core().peers() * event + block) * 8];
    slot.view().reserve(kBlockBytes);
    if (!raised) check_zeroed(slot);
    const Channel raisings{Channel::kRaised, block, event}, lowerings{Channel::kLowered, block, event};
    wait_until(raised ? raisings : lowerings, raised ? "an IBSet" : "an IBWait", [&](uint64_t) {
        return (signals_on(raisings) > signals_on(lowerings)) == raised;
    });
    send(raised ? lowerings : raisings, PIPE_ALL);
}

}  // namespace opgen::host

inline void pipe_barrier(pipe_t pipe) { opgen::host::barrier(pipe); }

inline void set_flag(pipe_t from, pipe_t to, int id, OPGEN_SITE) { opgen::host::set_flag(from, to, id, site); }

inline void wait_flag(pipe_t from, pipe_t to, int id, OPGEN_SITE) { opgen::host::wait_flag(from, to, id, site); }

inline void dcci(const volatile void* address, uint64_t lines, uint64_t memory = CACHELINE_OUT, OPGEN_SITE)
{
    opgen::host::enter("DataCacheCleanAndInvalid", site);
    if (memory == CACHELINE_UB) return;
    opgen::host::clean_cache(reinterpret_cast<uintptr_t>(address), lines == ENTIRE_DATA_CACHE);
}

namespace AscendC {

using TEventID = int8_t;

#define OPGEN_EVENT(from, to) from##_##to = emu::event_between(PIPE_##from, PIPE_##to)
#define OPGEN_EVENTS(one, other) OPGEN_EVENT(one, other), OPGEN_EVENT(other, one)
enum class HardEvent : uint8_t {
    OPGEN_EVENTS(MTE2, V),
    OPGEN_EVENTS(MTE3, V),
    OPGEN_EVENTS(MTE2, S),
    OPGEN_EVENTS(MTE3, S),
    OPGEN_EVENTS(MTE2, MTE3),
    OPGEN_EVENTS(S, V),
    OPGEN_EVENT(V, V),
    // A cube core's, which headers that serve both kinds of kernel name.
    OPGEN_EVENTS(MTE1, MTE2),
    OPGEN_EVENTS(MTE1, MTE3),
    OPGEN_EVENTS(MTE1, V),
    OPGEN_EVENTS(M, MTE1),
    OPGEN_EVENTS(M, MTE2),
    OPGEN_EVENTS(M, V),
    OPGEN_EVENTS(M, FIX),
    OPGEN_EVENTS(FIX, MTE1),
    OPGEN_EVENTS(FIX, MTE2),
    OPGEN_EVENTS(FIX, MTE3),
    OPGEN_EVENTS(FIX, S),
    OPGEN_EVENTS(M, S),
    OPGEN_EVENT(FIX, FIX),
};
#undef OPGEN_EVENTS
#undef OPGEN_EVENT

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

template <HardEvent kEvent>
void SetFlag(int32_t id, OPGEN_SITE)
{
    emu::set_flag(pipe_t(int(kEvent) / emu::kPipes), pipe_t(int(kEvent) % emu::kPipes), id, site);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id, OPGEN_SITE)
{
    emu::wait_flag(pipe_t(int(kEvent) / emu::kPipes), pipe_t(int(kEvent) % emu::kPipes), id, site);
}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
    void SetFlag(TEventID id, OPGEN_SITE) { ::set_flag(kFrom, kTo, id, site); }
    void WaitFlag(TEventID id, OPGEN_SITE) { ::wait_flag(kFrom, kTo, id, site); }
};

template <pipe_t kPipe>
void PipeBarrier()
{
    emu::barrier(kPipe);
}

template <MemDsbT kMemory>
void DataSyncBarrier()
{
    kMemory == MemDsbT::ALL || kMemory == MemDsbT::DDR ? emu::barrier(PIPE_S) : emu::scalar_barrier();
}

// These order a kernel and the next. On the host each launch ends before the next starts.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart()
{
}

template <bool = false>
void WaitPreTaskEnd()
{
}

using MutexID = uint8_t;

inline MutexID AllocMutexID(OPGEN_SITE)
{
    uint32_t& taken = emu::enter("AllocMutexID", site).buffers.mutexes;
    if (!~taken) emu::fault("finds every mutex taken, with no ReleaseMutexID");
    const MutexID id = __builtin_ctz(~taken);
    taken |= 1u << id;
    return id;
}

inline void ReleaseMutexID(MutexID id) { emu::core().buffers.mutexes &= ~(1u << id % 32); }

struct Mutex {
    template <pipe_t kPipe>
    static void Lock(MutexID id)
    {
        emu::lock(kPipe, id);
    }

    template <pipe_t kPipe>
    static void Unlock(MutexID id)
    {
        emu::unlock(kPipe, id);
    }
};

template <typename T, CacheLine kLines, DcciDst kMemory = DcciDst::CACHELINE_OUT, template <typename> class Tensor>
void DataCacheCleanAndInvalid(const Tensor<T>& tensor, OPGEN_SITE)
{
    dcci(reinterpret_cast<const void*>(tensor.GetPhyAddr()), uint64_t(kLines), uint64_t(kMemory), site);
}

template <bool kIsVectorsOnly = true>
void SyncAll(OPGEN_SITE)
{
    const emu::Core& core = emu::enter_drained("SyncAll", site);
    if (kIsVectorsOnly || !core.team.cubes) return emu::meet_peers(emu::kVectorsFlag);
    // The cube cores meet on behalf of their blocks.
    if (emu::kIsCubeSide)
        emu::await_flag(emu::kToCubeFlag, "its vector cores to get here"), emu::meet_peers(emu::kCubesFlag);
    emu::raise_flag(
        emu::Reach::kOtherKindInItsBlock, emu::kIsCubeSide ? emu::kToVectorsFlag : emu::kToCubeFlag, PIPE_ALL);
    if (!emu::kIsCubeSide) emu::await_flag(emu::kToVectorsFlag, "every core to get here");
}

// A cube core takes no part in this, nor in the others that poll global memory.
template <bool kIsVectorsOnly = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t used = 0, OPGEN_SITE)
{
    if (emu::kIsCubeSide) return;
    const emu::Core& core = emu::enter_drained("SyncAll", site);
    const uint32_t cores = used ? used : kIsVectorsOnly ? core.blocks : core.peers();
    workspace.view().reserve(cores * emu::kBlockBytes);
    scratch.view.locate("local workspace", cores * emu::kBlockBytes, emu::Access::kWrite);
    if (core.index() < cores) {
        emu::check_zeroed(workspace[core.index() * 8]);
        emu::send({emu::Channel::kArrived, 0, emu::next_round({emu::Channel::kArrived})}, PIPE_ALL);
    }
    const emu::Channel round{emu::Channel::kArrived, 0, emu::next_round({emu::Channel::kPassed})};
    emu::wait_until(round, emu::kEveryBlock, [=](uint64_t arrived) { return arrived >= cores; });
}

template <uint8_t kMode, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t id, OPGEN_SITE)
{
    static_assert(
        kMode == 0 || emu::kHasCubeSide,
        OPGEN_NOT_ON_HOST "a CrossCoreSetFlag in a mode other than 0 needs a cube core");
    emu::set_cross_core_flag(site, kMode, id, kPipe);
}

template <uint8_t = 0, pipe_t = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, OPGEN_SITE)
{
    const bool has_cube = emu::enter_cross_core("CrossCoreWaitFlag", site, id).team.cubes;
    emu::await_flag(id, has_cube ? "a CrossCoreSetFlag from each core that sets this flag" : emu::kEveryBlock);
}

template <bool = true>
void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&, int32_t block, int32_t id, OPGEN_SITE)
{
    emu::enter_drained("IBSet", site);
    emu::turn_signal(workspace, block, id, false);
}

template <bool = true>
void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&, int32_t block, int32_t id, OPGEN_SITE)
{
    emu::enter_drained("IBWait", site);
    emu::turn_signal(workspace, block, id, true);
}

// These three make the blocks go through a stretch of code in the order of their numbers.
template <typename T>
void InitDetermineComputeWorkspace(const GlobalTensor<T>& workspace, const LocalTensor<T>&, OPGEN_SITE)
{
    if (emu::kIsCubeSide) return;
    const uint32_t cores = emu::enter_drained("InitDetermineComputeWorkspace", site).peers();
    workspace.view().reserve(cores * emu::kBlockBytes);
}

template <typename T>
void WaitPreBlock(const GlobalTensor<T>&, const LocalTensor<T>&, OPGEN_SITE)
{
    if (emu::kIsCubeSide) return;
    const emu::Core& core = emu::enter_drained("WaitPreBlock", site);
    emu::wait_until({emu::Channel::kTurn}, "a NotifyNextBlock", [&](uint64_t turns) {
        return turns % core.peers() == core.index();
    });
}

template <typename T>
void NotifyNextBlock(const GlobalTensor<T>&, const LocalTensor<T>&, OPGEN_SITE)
{
    if (emu::kIsCubeSide) return;
    emu::enter_drained("NotifyNextBlock", site);
    emu::send({emu::Channel::kTurn}, PIPE_ALL);
}

// One group of blocks waits for another. The workspace counts both, and must start as zeros.
template <PipeMode>
class GroupBarrier {
public:
    GroupBarrier(uint8_t* workspace, uint32_t arriving, uint32_t waiting) : arriving_(arriving), waiting_(waiting)
    {
        counts_.SetGlobalBuffer(reinterpret_cast<uint32_t*>(workspace));
    }

    void Arrive(uint32_t, OPGEN_SITE)
    {
        emu::enter("Arrive", site);
        count_after(kWaited, arrivals_++ * waiting_, kArrived);
    }

    void Wait(uint32_t, OPGEN_SITE)
    {
        emu::enter("Wait", site);
        count_after(kArrived, ++waits_ * arriving_, kWaited);
    }

    uint64_t GetWorkspaceLen() const { return (arriving_ > waiting_ ? arriving_ : waiting_) * 512; }

private:
    static constexpr int kArrived = 0, kWaited = 16;

    void count_after(int awaited, uint32_t least, int counted) const
    {
        auto* counts = reinterpret_cast<uint32_t*>(counts_.view().reserve(GetWorkspaceLen()));
        const auto channel = [&](int count) { return emu::Channel{emu::Channel::kGroup, uintptr_t(counts + count)}; };
        emu::wait_until(channel(awaited), "the other group", [&](uint64_t) { return counts[awaited] >= least; });
        // Other blocks have run since, so the machine is told again that it changes.
        counts_.view().reserve(GetWorkspaceLen()), ++counts[counted];
        emu::send(channel(counted), PIPE_MTE3);
    }

    GlobalTensor<uint32_t> counts_;
    uint32_t arriving_, waiting_, arrivals_ = 0, waits_ = 0;
};

}  // namespace AscendC
