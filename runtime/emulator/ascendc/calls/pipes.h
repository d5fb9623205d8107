// TPipe and TBufPool, which hand out local memory to queues and TBufs, and the ids of flags to a kernel.
#pragma once

#include "queues.h"

namespace AscendC {

// What a TPipe and a TBufPool have in common: memory that is handed out from its start. A TPipe has all of
// each local memory, and a pool a stretch of one.
class BufferArena {
public:
    template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask>
    bool InitBuffer(TQueBind<kFrom, kTo, kDepth, kMask>& queue, uint8_t count, uint32_t bytes, OPGEN_SITE)
    {
        queue.queue_ = {take(count, bytes, emu::Slot::kFree, queue.kPosition, site)};
        return true;
    }

    template <TPosition kPosition>
    bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes, OPGEN_SITE)
    {
        buffer.slots_ = take(1, bytes, emu::Slot::kPermanent, kPosition, site);
        return true;
    }

    bool InitBufPool(BufferArena& pool, uint32_t bytes, OPGEN_SITE)
    {
        emu::enter("InitBufPool", site);
        pool.cover(reserve(pool.memory_, emu::whole_blocks(bytes)), bytes);
        return true;
    }

    // The pool takes turns with `shared` at the same memory.
    bool InitBufPool(BufferArena& pool, uint32_t bytes, const BufferArena& shared, OPGEN_SITE)
    {
        emu::enter("InitBufPool", site);
        if (bytes > shared.bytes_) emu::fault("is asked for {} bytes of a pool that has {}", bytes, shared.bytes_);
        pool.cover(shared.start_, bytes);
        return true;
    }

    uint32_t GetCurAddr() const { return start_ + used_[int(memory_)]; }
    void SetCurAddr(uint32_t address) { used_[int(memory_)] = address - start_; }
    uint8_t GetCurBufSize() const { return buffers_; }
    void SetCurBufSize(uint8_t count) { buffers_ = count; }

    void Reset()
    {
        emu::Buffers& buffers = emu::core().buffers;
        for (; first_slot_ < buffers.slots.size(); ++first_slot_) {
            emu::Slot& slot = buffers.slots[first_slot_];
            if (slot.arena != this && !is_pipe_) continue;
            if (slot.state == emu::Slot::kFree) emu::acquire(slot.refiller, slot.flag);
            emu::give_back_event(slot);
            buffers.live_tensors[slot.position] -= emu::is_live(slot);
            slot.state = emu::Slot::kDropped;
        }
        forget_buffers();
    }

protected:
    BufferArena(bool is_pipe, int most_buffers, Hardware memory)
        : memory_(memory), is_pipe_(is_pipe), most_buffers_(most_buffers)
    {
    }

private:
    void forget_buffers() { std::memset(used_, 0, sizeof used_), buffers_ = 0; }

    void cover(uint32_t start, uint32_t bytes) { start_ = start, bytes_ = emu::whole_blocks(bytes), forget_buffers(); }

    uint32_t reserve(Hardware memory, uint64_t bytes)
    {
        uint32_t& used = used_[int(memory)];
        if (is_pipe_) {
            emu::check_local_room(memory, used + bytes);
        } else if (memory != memory_) {
            emu::fault(
                "asks for {} from a TBufPool in {}", emu::kMemoryNames[int(memory)], emu::kMemoryNames[int(memory_)]);
        } else if (used + bytes > bytes_) {
            emu::fault("overfills its TBufPool: {} bytes are needed and it has {}", used + bytes, bytes_);
        }
        used += bytes;
        return start_ + used - bytes;
    }

    OPGEN_SHARED emu::Slots take(int count, uint32_t bytes, emu::Slot::State state, TPosition position, emu::Site site)
    {
        std::vector<emu::Slot>& slots = emu::enter("InitBuffer", site).buffers.slots;
        if (count == 0) emu::fault("is asked for no buffers");
        buffers_ += count;
        if (buffers_ > most_buffers_)
            emu::fault("makes {} buffers; {} has {}", buffers_, is_pipe_ ? "a TPipe" : "this TBufPool", most_buffers_);
        const uint64_t size = emu::whole_blocks(bytes), start = reserve(emu::memory_at(position), count * size);
        for (int i = 0; i < count; ++i)
            slots.push_back({uint32_t(start + i * size), uint32_t(size), state, uint8_t(position), this});
        return {int(slots.size()) - count, count};
    }

    Hardware memory_;
    uint32_t start_ = 0, bytes_ = 0, used_[emu::kMemories] = {};
    bool is_pipe_;
    int most_buffers_, buffers_ = 0;
    size_t first_slot_ = 0;
};

template <TPosition kPosition, uint32_t kBuffers = 4>
class TBufPool : public BufferArena {
    static_assert(
        emu::is_built_for(kPosition),
        OPGEN_NOT_ON_HOST "a TBufPool that is not at VECIN, VECOUT or VECCALC needs a cube core");

public:
    TBufPool() : BufferArena(false, kBuffers, emu::memory_at(kPosition)) {}
};

// Makes a class a pool that lays out its own buffers.
#define EXTERN_IMPL_BUFPOOL(Pool, position, buffers)                        \
public:                                                                     \
    void Init() {}                                                          \
    void Reset() { opgen_arena.Reset(); }                                   \
    ::AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }         \
    uint32_t GetCurAddr() { return opgen_arena.GetCurAddr(); }              \
    void SetCurAddr(uint32_t address) { opgen_arena.SetCurAddr(address); }  \
    uint8_t GetCurBufSize() { return opgen_arena.GetCurBufSize(); }         \
    void SetCurBufSize(uint8_t count) { opgen_arena.SetCurBufSize(count); } \
    operator ::AscendC::BufferArena&() { return opgen_arena; }              \
    ::AscendC::TBufPool<position, buffers> opgen_arena

class TPipe : public BufferArena {
public:
    TPipe(OPGEN_SITE) : BufferArena(true, emu::kMaxBuffers, Hardware::UB) { Init(site); }
    ~TPipe() { Destroy(); }

    // catlass passes one around by value, once it has destroyed it.
    TPipe(const TPipe& other, OPGEN_SITE) : BufferArena(other)
    {
        if (emu::enter("TPipe", site).buffers.pipe == &other) emu::fault("is copied, and the copy's end destroys it");
    }

    void Init(OPGEN_SITE)
    {
        TPipe*& current = emu::enter("TPipe", site).buffers.pipe;
        if (current && current != this) emu::fault("is made while another exists, and both would use the same memory");
        if (current) return;
        Reset(), std::memset(emu::core().buffers.allocated_events, 0, emu::kPipes * emu::kPipes);
        current = this;
        for (int id = 0; id < kOwnFlags; ++id) SetFlag<HardEvent::M_MTE1>(AllocEventID<HardEvent::M_MTE1>(site), site);
    }

    void Destroy()
    {
        if (emu::core().buffers.pipe == this) emu::barrier(PIPE_ALL);
        DestroyWithoutPipeAll();
    }

    void DestroyWithoutPipeAll()
    {
        emu::Buffers& buffers = emu::core().buffers;
        if (buffers.pipe != this) return;
        for (const emu::Slot& slot : buffers.slots) {
            if (slot.state == emu::Slot::kFree) emu::acquire(slot.refiller, slot.flag);
        }
        buffers.pipe = nullptr;
        for (int id = 0; id < kOwnFlags; ++id) emu::take_back_flag(PIPE_M, PIPE_MTE1, id);
    }

    // All that InitBuffer has left. Not Ascend C.
    template <typename T>
    LocalTensor<T> rest() const
    {
        const uint32_t used = GetCurAddr(), bytes = (emu::kChip.ub_bytes - used) / sizeof(T) * sizeof(T);
        return {{used, bytes, 0, emu::LocalView::kNoSlot, 0, Hardware::UB, uint8_t(TPosition::VECCALC)}, bytes};
    }

    TEventID FetchEventID(HardEvent event) const { return emu::free_event(uint8_t(event)); }

    template <HardEvent kEvent>
    TEventID FetchEventID() const
    {
        return FetchEventID(kEvent);
    }

    template <HardEvent kEvent>
    TEventID AllocEventID(OPGEN_SITE)
    {
        const TEventID id = FetchEventID(kEvent);
        emu::enter("AllocEventID", site);
        if (id == emu::kEventIds) emu::fault("finds all {} events taken, with no ReleaseEventID", emu::kEventIds);
        emu::core().buffers.allocated_events[int(kEvent)] |= 1 << id;
        return id;
    }

    template <HardEvent kEvent>
    void ReleaseEventID(TEventID id)
    {
        emu::core().buffers.allocated_events[int(kEvent)] &= ~(1 << id);
    }

private:
    // On a cube core it keeps the first flags from M to MTE1 set, for the Matmul class.
    static constexpr int kOwnFlags = emu::kIsCubeSide ? 3 : 0;
};

}  // namespace AscendC

namespace opgen::host {

// Where the library's calls do their own work. With no TPipe it has no memory.
inline LocalTensor<uint8_t> stack_buffer()
{
    const AscendC::TPipe* const pipe = core().buffers.pipe;
    return pipe ? pipe->rest<uint8_t>() : LocalTensor<uint8_t>();
}

}  // namespace opgen::host

inline AscendC::TPipe* GetTPipePtr(OPGEN_SITE)
{
    AscendC::TPipe* pipe = opgen::host::enter("GetTPipePtr", site).buffers.pipe;
    if (!pipe) opgen::host::fault("finds no TPipe");
    return pipe;
}

namespace AscendC {

using ::GetTPipePtr;

template <typename T, TPosition>
bool PopStackBuffer(LocalTensor<T>& tensor, OPGEN_SITE)
{
    tensor = GetTPipePtr(site)->rest<T>();
    return true;
}

}  // namespace AscendC
