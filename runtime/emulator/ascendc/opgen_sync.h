// Waiting: of one pipe for another, which the host only checks for balance, and of one block for others.
#pragma once

#include "opgen_tensors.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

namespace opgen::host {

// The barriers before these are the flags of CrossCoreSetFlag.
constexpr int kHardwareBarrier = 14, kSoftwareBarrier = 16;

constexpr uint8_t event_between(pipe_t from, pipe_t to) { return from * kPipes + to; }

inline uint8_t& flag(const char* call, Site site, int event, int id)
{
    Core& state = enter(call, site);
    if (id < 0 || id >= kEventIds) fault("is given event {}; there are {}", id, kEventIds);
    return state.flags[event][id];
}

OPGEN_SHARED void set_flag(int event, int id, Site site)
{
    uint8_t& unmatched = flag("SetFlag", site, event, id);
    if (++unmatched == 0) fault("is unbalanced: event {} is set again and again with no WaitFlag", id);
    core().last_flag = site;
}

OPGEN_SHARED void wait_flag(int event, int id, Site site)
{
    if (flag("WaitFlag", site, event, id)-- == 0) fault("would wait for ever: no SetFlag has set event {}", id);
}

template <typename Condition>
void wait_until(const char* what, Condition holds)
{
    while (!holds()) give_way(what);
    ++core().grid.progress;
}

inline void arrive(int barrier)
{
    Core& state = core();
    ++state.grid.arrivals[barrier][state.barriers_reached[barrier]++ % kBarrierDepth];
    ++state.grid.progress;
}

inline void pass(int barrier, uint64_t blocks)
{
    Core& state = core();
    const uint64_t round = state.barriers_passed[barrier]++;
    wait_until("every block to get here", [&] {
        return state.grid.arrivals[barrier][round % kBarrierDepth] >= (round / kBarrierDepth + 1) * blocks;
    });
}

inline int cross_core_flag(const char* call, Site site, uint16_t id)
{
    enter(call, site);
    if (id >= kSoftwareBarrier) fault("is given flag {}; there are {}", id, kSoftwareBarrier);
    return id;
}

// A device counts in such a slot. The host counts elsewhere, so a slot that was prepared stays zero.
inline void check_zeroed(const GlobalTensor<int32_t>& slot)
{
    const auto count = load<int32_t>(slot.reach(kBlockBytes, Access::kWrite));
    if (count != 0) fault("finds {} in its workspace, which has to start as zeros", count);
}

// Waits until a block's signal is `raised`, or is not, and turns it over. A device keeps it in `workspace`.
inline void turn_signal(const GlobalTensor<int32_t>& workspace, uint32_t block, uint32_t event, bool raised)
{
    Grid& grid = core().grid;
    if (block >= kMostCores || event >= 64) fault("is given block {} and event {}, which no chip has", block, event);
    const auto slot = workspace[(grid.blocks * event + block) * 8];
    slot.reach(kBlockBytes, Access::kWrite);
    if (!raised) check_zeroed(slot);
    wait_until(raised ? "an IBSet" : "an IBWait", [&] { return (grid.signals[block] >> event & 1) == raised; });
    grid.signals[block] ^= 1ull << event;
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

// The host has no cache to clean, but a loop that polls through a bare pointer calls nothing else.
inline void dcci(const volatile void* address, uint64_t, uint64_t = 0, OPGEN_SITE)
{
    opgen::host::enter("DataCacheCleanAndInvalid", site);
    opgen::host::note_read(reinterpret_cast<uintptr_t>(address));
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
    emu::set_flag(int(kEvent), id, site);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id, OPGEN_SITE)
{
    emu::wait_flag(int(kEvent), id, site);
}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
    void SetFlag(TEventID id, OPGEN_SITE) { ::set_flag(kFrom, kTo, id, site); }
    void WaitFlag(TEventID id, OPGEN_SITE) { ::wait_flag(kFrom, kTo, id, site); }
};

// These order the pipes of a core, or a kernel and the next. On the host each call ends before the next starts.
template <pipe_t>
void PipeBarrier()
{
}

template <MemDsbT>
void DataSyncBarrier()
{
}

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
    uint32_t& taken = emu::enter("AllocMutexID", site).mutexes;
    if (!~taken) emu::fault("finds every mutex taken, with no ReleaseMutexID");
    const MutexID id = __builtin_ctz(~taken);
    taken |= 1u << id;
    return id;
}

inline void ReleaseMutexID(MutexID id) { emu::core().mutexes &= ~(1u << id % 32); }

struct Mutex {
    template <pipe_t>
    static void Lock(MutexID)
    {
    }

    template <pipe_t>
    static void Unlock(MutexID)
    {
    }
};

template <typename T, CacheLine kLines, DcciDst = DcciDst::CACHELINE_OUT, template <typename> class Tensor>
void DataCacheCleanAndInvalid(const Tensor<T>& tensor, OPGEN_SITE)
{
    dcci(reinterpret_cast<const void*>(tensor.GetPhyAddr()), uint64_t(kLines), 0, site);
}

template <bool = true>
void SyncAll(OPGEN_SITE)
{
    const uint32_t blocks = emu::enter("SyncAll", site).grid.blocks;
    emu::arrive(emu::kHardwareBarrier);
    emu::pass(emu::kHardwareBarrier, blocks);
}

template <bool = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t used = 0, OPGEN_SITE)
{
    const emu::Core& core = emu::enter("SyncAll", site);
    const uint32_t blocks = used ? used : core.grid.blocks;
    workspace.reach(blocks * emu::kBlockBytes, emu::Access::kWrite);
    scratch.view.reach("local workspace", blocks * emu::kBlockBytes, emu::Access::kWrite);
    if (core.block < blocks) {
        emu::check_zeroed(workspace[core.block * 8]);
        emu::arrive(emu::kSoftwareBarrier);
    }
    emu::pass(emu::kSoftwareBarrier, blocks);
}

template <uint8_t kMode, pipe_t>
void CrossCoreSetFlag(uint16_t id, OPGEN_SITE)
{
    static_assert(kMode == 0, OPGEN_NOT_ON_HOST "a CrossCoreSetFlag in a mode other than 0 needs a cube core");
    emu::arrive(emu::cross_core_flag("CrossCoreSetFlag", site, id));
}

template <uint8_t = 0, pipe_t = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, OPGEN_SITE)
{
    emu::pass(emu::cross_core_flag("CrossCoreWaitFlag", site, id), emu::core().grid.blocks);
}

template <bool = true>
void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&, int32_t block, int32_t id, OPGEN_SITE)
{
    emu::enter("IBSet", site);
    emu::turn_signal(workspace, block, id, false);
}

template <bool = true>
void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&, int32_t block, int32_t id, OPGEN_SITE)
{
    emu::enter("IBWait", site);
    emu::turn_signal(workspace, block, id, true);
}

// These three make the blocks go through a stretch of code in the order of their numbers.
template <typename T>
void InitDetermineComputeWorkspace(const GlobalTensor<T>& workspace, const LocalTensor<T>&, OPGEN_SITE)
{
    const uint32_t blocks = emu::enter("InitDetermineComputeWorkspace", site).grid.blocks;
    workspace.reach(blocks * emu::kBlockBytes, emu::Access::kWrite);
}

template <typename T>
void WaitPreBlock(const GlobalTensor<T>&, const LocalTensor<T>&, OPGEN_SITE)
{
    const emu::Core& core = emu::enter("WaitPreBlock", site);
    emu::wait_until("a NotifyNextBlock", [&] { return core.grid.blocks_notified % core.grid.blocks == core.block; });
}

template <typename T>
void NotifyNextBlock(const GlobalTensor<T>&, const LocalTensor<T>&)
{
    ++emu::core().grid.blocks_notified;
    ++emu::core().grid.progress;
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
        auto* counts = reinterpret_cast<uint32_t*>(counts_.reach(GetWorkspaceLen(), emu::Access::kWrite));
        emu::wait_until("the other group", [&] { return counts[awaited] >= least; });
        ++counts[counted];
    }

    GlobalTensor<uint32_t> counts_;
    uint32_t arriving_, waiting_, arrivals_ = 0, waits_ = 0;
};

}  // namespace AscendC
