// Queues and TBufs. A queue sets and awaits the flags that pass a buffer from one pipe to another, and notices a call
// on which a device would hang.
#pragma once

#include "sync.h"

namespace opgen::host {

constexpr int kMaxBuffers = 64;

inline bool is_live(const Slot& slot) { return slot.state == Slot::kHeld || slot.state == Slot::kQueued; }

// The slots that InitBuffer gave to a queue or a TBuf.
struct Slots {
    int first = 0, count = 0;

    OPGEN_SHARED Slot& operator[](int index) const
    {
        if (count == 0) fault("comes before InitBuffer");
        Slot& slot = core().buffers.slots[first + index];
        if (slot.state == Slot::kDropped) fault("needs another InitBuffer, as its TPipe was reset");
        return slot;
    }

    bool has(const LocalView& view) const { return first <= view.slot && view.slot < first + count; }

    LocalView view(int index) const
    {
        const Slot& slot = (*this)[index];
        return {slot.start,   slot.bytes, 0, first + index, slot.lease, memory_at(TPosition(slot.position)),
                slot.position};
    }

    // A pool of the kernel's own counts a queue's buffers first, and then places each.
    void add(int more, Slot::State state, AscendC::TPosition position)
    {
        first = core().buffers.slots.size(), count = more;
        core().buffers.slots.resize(first + more, {0, 0, state, uint8_t(position), nullptr});
    }

    void place(int index, const void* arena, uint32_t start, uint32_t bytes) const
    {
        Slot& slot = (*this)[index];
        check_local_room(memory_at(TPosition(slot.position)), uint64_t(start) + bytes);
        slot.start = start, slot.bytes = bytes, slot.arena = arena;
    }
};

// The pipe that fills a queue's buffers, and the one that uses them.
struct Route {
    pipe_t filler, user;
};

constexpr Route route(TPosition source, TPosition destination)
{
    const Hardware from = memory_at(source), to = memory_at(destination);
    if (from == Hardware::GM) return {PIPE_MTE2, to == Hardware::UB ? PIPE_V : to == Hardware::L1 ? PIPE_MTE1 : PIPE_M};
    if (from == Hardware::L1) return {PIPE_MTE1, to == Hardware::FIXBUF ? PIPE_FIX : PIPE_M};
    if (from == Hardware::L0C) return {PIPE_M, PIPE_FIX};
    if (to == Hardware::L1) return {PIPE_MTE3, PIPE_MTE1};
    // A queue from the unified buffer to itself passes on what a copy brought in, for a copy to take out.
    return to == Hardware::GM ? Route{PIPE_V, PIPE_MTE3} : Route{PIPE_MTE2, PIPE_MTE3};
}

// The two ends of a TQue at some position.
constexpr TPosition source_of(TPosition at)
{
    if (at == TPosition::VECIN || memory_at(at) == Hardware::L1) return TPosition::GM;
    return memory_at(at) == Hardware::UB || at == TPosition::CO1 ? at : TPosition::A1;
}

constexpr TPosition destination_of(TPosition at)
{
    return at == TPosition::VECOUT || at == TPosition::CO1 ? TPosition::GM : at;
}

// A TQue without its template arguments.
struct Queue {
    Slots slots;
    int next = 0, length = 0;
    uint8_t waiting[kMaxBuffers] = {};

    // The index of the buffer that is next in turn, or -1.
    int idle() const
    {
        int index = next;
        while (slots[index].state != Slot::kFree) {
            index = (index + 1) % slots.count;
            if (index == next) return -1;
        }
        return index;
    }

    OPGEN_SHARED LocalView allocate()
    {
        const int index = idle();
        if (index < 0)
            fault("finds the queue unbalanced: all {} of its buffers are in use, with no FreeTensor", slots.count);
        // Each may take one of the position's events. Kernels that never queue theirs do run with more.
        if (core().buffers.live_tensors[slots[index].position]++ == kEventIds)
            report(
                kUnbalanced, "goes over the {} tensors that the queues of one position may have in use", {kEventIds});
        next = (index + 1) % slots.count;
        return hand_out(index, slots[index].refiller);
    }

    OPGEN_SHARED void push(const LocalView& view, int depth, Route route)
    {
        Slot& slot = held(view, slots);
        if (depth > 0 && length == depth) fault("finds the queue unbalanced: it is full, at its depth of {}", depth);
        slot.state = Slot::kQueued;
        slot.last_use = core().call.site;
        slot.flag = host::release(route.filler);
        // A queue with no depth keeps the same ids throughout.
        if (depth > 0) take_event(slot, route.filler, route.user);
        waiting[length++] = view.slot - slots.first;
    }

    OPGEN_SHARED LocalView pop(Route route)
    {
        if (length == 0) fault("finds the queue unbalanced: it is empty, with no EnQue to match");
        const int index = waiting[0];
        std::memmove(waiting, waiting + 1, --length);
        return hand_out(index, route.user);
    }

    OPGEN_SHARED void release(const LocalView& view, int depth, Route route)
    {
        // A device frees the tensor's own buffer, but with this queue's flag and count.
        const bool is_foreign = !slots.has(view) && view.slot >= 0 && is_live(core().buffers.slots[view.slot]);
        if (is_foreign) report(kUnbalanced, "is given a tensor of another queue");
        Slot& slot = held(view, is_foreign ? Slots{view.slot, 1} : slots);
        slot.state = Slot::kFree;
        slot.flag = host::release(route.user), slot.refiller = route.filler;
        if (depth > 0) take_event(slot, route.user, route.filler);
        ++slot.lease;
        --core().buffers.live_tensors[slot.position];
    }

    OPGEN_SHARED void await_freed() const
    {
        for (int index = 0; index < slots.count; ++index) {
            Slot& slot = core().buffers.slots[slots.first + index];
            if (slot.state == Slot::kFree) acquire(slot.refiller, slot.flag), give_back_event(slot);
        }
    }

private:
    LocalView hand_out(int index, pipe_t waiting) const
    {
        acquire(waiting, slots[index].flag);
        give_back_event(slots[index]);
        slots[index].state = Slot::kHeld;
        return slots.view(index);
    }

    OPGEN_SHARED static Slot& held(const LocalView& view, const Slots& among)
    {
        if (!among.has(view)) fault("is given a tensor that is not from this queue");
        Slot& slot = among[view.slot - among.first];
        if (slot.lease != view.lease) fault("is given a tensor after FreeTensor");
        if (slot.state == Slot::kQueued) fault("finds the queue unbalanced: the tensor is still in it, with no DeQue");
        return slot;
    }
};

}  // namespace opgen::host

namespace AscendC {

// A queue's last template argument may point to one. It only tunes the device's code.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

class BufferArena;
using TBufHandle = uint8_t*;

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind {
    static_assert(
        (emu::is_built_for(kFrom) || kFrom == TPosition::GM) && (emu::is_built_for(kTo) || kTo == TPosition::GM),
        OPGEN_NOT_ON_HOST "a queue that is not at VECIN, VECOUT or VECCALC needs a cube core");

public:
    template <typename T>
    LocalTensor<T> AllocTensor(OPGEN_SITE)
    {
        emu::enter("AllocTensor", site);
        const emu::LocalView view = queue_.allocate();
        return {view, view.bytes};
    }

    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        tensor = AllocTensor<T>(site);
    }

    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        return EnQue<kFrom, kTo>(tensor, site);
    }

    template <TPosition kSource, TPosition kDestination, typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        emu::enter("EnQue", site);
        queue_.push(tensor.view, kDepth, emu::route(kSource, kDestination));
        return true;
    }

    template <typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        return DeQue<kFrom, kTo, T>(site);
    }

    template <TPosition kSource, TPosition kDestination, typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        emu::enter("DeQue", site);
        const emu::LocalView view = queue_.pop(emu::route(kSource, kDestination));
        return {view, view.bytes};
    }

    template <typename T>
    void DeQue(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        tensor = DeQue<T>(site);
    }

    template <typename T>
    void FreeTensor(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        emu::enter("FreeTensor", site);
        queue_.release(tensor.view, kDepth, emu::route(kFrom, kTo));
    }

    bool HasIdleBuffer(OPGEN_SITE) const
    {
        emu::enter("HasIdleBuffer", site);
        return queue_.idle() >= 0;
    }

    bool VacantInQue() const { return queue_.length < kDepth; }
    bool HasTensorInQue() const { return queue_.length > 0; }
    int32_t GetTensorCountInQue() const { return queue_.length; }
    void FreeAllEvent() { queue_.await_freed(); }

    void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t)
    {
        (queue_ = {}).slots.add(count, emu::Slot::kFree, kPosition);
    }

    template <typename Pool>
    void InitBufHandle(Pool* pool, uint32_t index, TBufHandle, uint32_t start, uint32_t bytes)
    {
        queue_.slots.place(index, &pool->opgen_arena, start, bytes);
    }

private:
    friend class BufferArena;
    static constexpr TPosition kPosition =
        emu::memory_at(kTo) == Hardware::GM || emu::memory_at(kTo) == emu::memory_at(kFrom) ? kFrom : kTo;
    emu::Queue queue_;
};

template <TPosition kAt, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<emu::source_of(kAt), emu::destination_of(kAt), kDepth, kMask> {};

template <TPosition kFrom, int32_t kDepth = 1, int32_t kMask = 0>
using TSCM = TQueBind<kFrom, TPosition::TSCM, kDepth, kMask>;

template <TPosition kPosition = TPosition::VECCALC>
class TBuf {
    static_assert(
        emu::is_built_for(kPosition),
        OPGEN_NOT_ON_HOST "a TBuf that is not at VECIN, VECOUT or VECCALC needs a cube core");

public:
    template <typename T>
    LocalTensor<T> Get(OPGEN_SITE) const
    {
        emu::enter("Get", site);
        return {slots_.view(0), slots_[0].bytes};
    }

    template <typename T>
    LocalTensor<T> Get(uint32_t size, OPGEN_SITE) const
    {
        return GetWithOffset<T>(size, 0, site);
    }

    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t offset_bytes, OPGEN_SITE) const
    {
        emu::enter("TBuf::Get", site);
        emu::LocalView view = slots_.view(0);
        view.offset = offset_bytes;
        view.locate("tensor", emu::bytes_of<T>(size), emu::Access::kRead);
        return {view, emu::bytes_of<T>(size)};
    }

    template <typename T>
    LocalTensor<T> AllocTensor(OPGEN_SITE) const
    {
        return Get<T>(site);
    }

    template <typename T>
    LocalTensor<T> DeQue(OPGEN_SITE) const
    {
        return Get<T>(site);
    }

    template <typename T>
    void EnQue(const LocalTensor<T>&) const
    {
    }

    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const
    {
    }

    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { slots_.add(1, emu::Slot::kPermanent, kPosition); }

    template <typename Pool>
    void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t start, uint32_t bytes)
    {
        slots_.place(0, &pool->opgen_arena, start, bytes);
    }

private:
    friend class BufferArena;
    emu::Slots slots_;
};

}  // namespace AscendC
