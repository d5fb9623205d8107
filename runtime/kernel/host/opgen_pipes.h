// Pipes and queues. Every call finishes before the next starts, so there is nothing to wait for: what is left
// is to hand out the unified buffer, and to notice a queue on which a device would hang.
#pragma once

#include "opgen_system.h"

namespace opgen::host {

constexpr int kMaxBuffers = 64;

// The slots that InitBuffer gave to a queue or a TBuf.
struct Slots {
    int first = 0, count = 0;

    Slot& operator[](int index) const
    {
        if (count == 0) fault("comes before InitBuffer");
        Slot& slot = core().slots[first + index];
        if (slot.state == Slot::kDropped) fault("needs another InitBuffer, as its TPipe was reset");
        return slot;
    }

    LocalView view(int index) const
    {
        const Slot& slot = (*this)[index];
        return {slot.start, slot.bytes, 0, first + index, slot.lease};
    }
};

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

    LocalView allocate()
    {
        const int index = idle();
        if (index < 0)
            fault("finds the queue unbalanced: all {} of its buffers are in use, with no FreeTensor", slots.count);
        next = (index + 1) % slots.count;
        slots[index].state = Slot::kHeld;
        slots[index].last_use = core().site;
        return slots.view(index);
    }

    void push(const LocalView& view, int depth)
    {
        Slot& slot = held(view);
        if (depth > 0 && length == depth) fault("finds the queue unbalanced: it is full, at its depth of {}", depth);
        slot.state = Slot::kQueued;
        slot.last_use = core().site;
        waiting[length++] = view.slot - slots.first;
    }

    LocalView pop()
    {
        if (length == 0) fault("finds the queue unbalanced: it is empty, with no EnQue to match");
        const int index = waiting[0];
        std::memmove(waiting, waiting + 1, --length);
        slots[index].state = Slot::kHeld;
        slots[index].last_use = core().site;
        return slots.view(index);
    }

    void release(const LocalView& view)
    {
        Slot& slot = held(view);
        slot.state = Slot::kFree;
        ++slot.lease;
    }

private:
    Slot& held(const LocalView& view) const
    {
        const int index = view.slot - slots.first;
        if (index < 0 || index >= slots.count) fault("is given a tensor that is not from this queue");
        Slot& slot = slots[index];
        if (slot.lease != view.lease) fault("is given a tensor after FreeTensor");
        if (slot.state == Slot::kQueued) fault("finds the queue unbalanced: the tensor is still in it, with no DeQue");
        return slot;
    }
};

}  // namespace opgen::host

namespace AscendC {

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind {
    static_assert(
        (emu::is_vector_position(kFrom) || kFrom == TPosition::GM) &&
            (emu::is_vector_position(kTo) || kTo == TPosition::GM),
        "the host runs vector kernels only: a queue is at VECIN, VECOUT or VECCALC");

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
        emu::enter("EnQue", site);
        queue_.push(tensor.view, kDepth);
        return true;
    }

    template <TPosition, TPosition, typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        return EnQue(tensor, site);
    }

    template <typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        emu::enter("DeQue", site);
        const emu::LocalView view = queue_.pop();
        return {view, view.bytes};
    }

    template <TPosition, TPosition, typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        return DeQue<T>(site);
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
        queue_.release(tensor.view);
    }

    bool HasIdleBuffer(OPGEN_SITE) const
    {
        emu::enter("HasIdleBuffer", site);
        return queue_.idle() >= 0;
    }

    bool VacantInQue() const { return queue_.length < kDepth; }
    bool HasTensorInQue() const { return queue_.length > 0; }
    int32_t GetTensorCountInQue() const { return queue_.length; }
    void FreeAllEvent() {}

private:
    friend class TPipe;
    emu::Queue queue_;
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<kPosition, kPosition, kDepth, kMask> {};

template <TPosition kPosition = TPosition::VECCALC>
class TBuf {
    static_assert(
        emu::is_vector_position(kPosition), "the host runs vector kernels only: a TBuf is at VECIN, VECOUT or VECCALC");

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
        view.reach("tensor", size * sizeof(T), emu::Access::kRead);
        return {view, size * sizeof(T)};
    }

    template <typename T>
    LocalTensor<T> AllocTensor(OPGEN_SITE) const
    {
        return Get<T>(site);
    }

    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const
    {
    }

private:
    friend class TPipe;
    emu::Slots slots_;
};

class TPipe {
public:
    TPipe(OPGEN_SITE) { Init(site); }
    TPipe(const TPipe&) = delete;
    ~TPipe() { Destroy(); }

    void Init(OPGEN_SITE)
    {
        emu::Core& core = emu::enter("TPipe", site);
        if (core.pipe && core.pipe != this)
            emu::fault("is made while another exists, and both would use the same memory");
        core.pipe = this;
    }

    void Destroy()
    {
        if (emu::core().pipe == this) emu::core().pipe = nullptr;
        used_ = buffers_ = 0;
    }

    void Reset()
    {
        for (emu::Slot& slot : emu::core().slots) slot.state = emu::Slot::kDropped;
        used_ = buffers_ = 0;
    }

    template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask>
    bool InitBuffer(TQueBind<kFrom, kTo, kDepth, kMask>& queue, uint8_t count, uint32_t bytes, OPGEN_SITE)
    {
        queue.queue_ = {take(count, bytes, emu::Slot::kFree, site)};
        return true;
    }

    template <TPosition kPosition>
    bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes, OPGEN_SITE)
    {
        buffer.slots_ = take(1, bytes, emu::Slot::kPermanent, site);
        return true;
    }

    TEventID FetchEventID(HardEvent event) const { return __builtin_ctz(~uint32_t(events_[int(event)])); }

    template <HardEvent kEvent>
    TEventID FetchEventID() const
    {
        return FetchEventID(kEvent);
    }

    template <HardEvent kEvent>
    TEventID AllocEventID()
    {
        const TEventID id = FetchEventID(kEvent);
        events_[int(kEvent)] |= 1 << id;
        return id;
    }

    template <HardEvent kEvent>
    void ReleaseEventID(TEventID id)
    {
        events_[int(kEvent)] &= ~(1 << id);
    }

private:
    emu::Slots take(int count, uint32_t bytes, emu::Slot::State state, emu::Site site)
    {
        std::vector<emu::Slot>& slots = emu::enter("InitBuffer", site).slots;
        if (count == 0) emu::fault("is asked for no buffers");
        buffers_ += count;
        if (buffers_ > emu::kMaxBuffers) emu::fault("makes {} buffers; a TPipe has {}", buffers_, emu::kMaxBuffers);
        const uint64_t each = emu::whole_blocks(bytes);
        emu::check_local_room(used_ + count * each);
        for (int i = 0; i < count; ++i, used_ += each) slots.push_back({used_, uint32_t(each), state});
        return {int(slots.size()) - count, count};
    }

    uint32_t used_ = 0;
    int buffers_ = 0;
    // For each kind of event, a bit for each id that is taken.
    uint8_t events_[256] = {};
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr(OPGEN_SITE)
{
    AscendC::TPipe* pipe = opgen::host::enter("GetTPipePtr", site).pipe;
    if (!pipe) opgen::host::fault("finds no TPipe");
    return pipe;
}

namespace AscendC {
using ::GetTPipePtr;
}
