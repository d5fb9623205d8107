// Views of global and local memory. Making or slicing one is never a fault; each access is checked.
#pragma once

#include <cstring>

#include "../machine/faults.h"
#include "../machine/memory.h"
#include "../machine/numbers.h"
#include "../machine/order.h"
#include "../opgen_unsupported.h"
#include "chip.h"

namespace AscendC {

using QuePosition = TPosition;
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

constexpr int32_t K_MAX_DIM = 8;
using TTagType = int32_t;

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format)
    {
    }
    ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t original_rank, const uint32_t original[], DataFormat format)
        : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format)
    {
        for (int i = 0; i < rank && i < K_MAX_DIM; ++i) shape[i] = sizes[i];
        for (int i = 0; i < original_rank && i < K_MAX_DIM; ++i) originalShape[i] = original[i];
    }

    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM], originalShape[K_MAX_DIM];
    DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo& info)
{
    uint64_t size = 1;
    for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
    return size;
}

template <typename T>
using PrimT = T;

}  // namespace AscendC

namespace opgen::host {

// A source that fails this is then compiled for both kinds of core.
constexpr bool is_built_for(TPosition position)
{
    return kHasCubeSide || (position >= TPosition::VECIN && position <= TPosition::VECCALC);
}

// The unified buffer from an address that GetPhyAddr gave, of which kernels may keep only the low 32 bits.
inline LocalView view_at(uint32_t address)
{
    const LocalMemory& memory = core().memory(Hardware::UB);
    return {0, memory.bytes, uint32_t(address - reinterpret_cast<uintptr_t>(memory.data)), LocalView::kNoSlot};
}

// The base of both kinds of tensor.
class Shaped {
public:
    void SetShapeInfo(const AscendC::ShapeInfo& shape) { shape_ = shape; }
    AscendC::ShapeInfo GetShapeInfo() const { return shape_; }

private:
    AscendC::ShapeInfo shape_;
};

// The same bytes are seen as several types, which only memcpy may do.
template <typename T>
T load(const void* from)
{
    T value;
    std::memcpy(&value, from, sizeof(T));
    return value;
}

template <typename T>
void store(uint8_t* to, T value)
{
    std::memcpy(to, &value, sizeof(T));
}

// The element that starts `bit` bits after `data`.
template <typename T>
T load_element(const uint8_t* data, uint64_t bit)
{
    if constexpr (kBits<T> == 4) return data[bit / 8] >> bit % 8;
    return load<T>(data + bit / 8);
}

template <typename T>
void store_element(uint8_t* data, uint64_t bit, T value)
{
    if constexpr (kBits<T> == 4) value.storage = (data[bit / 8] & 0xF0 >> bit % 8) | value.storage << bit % 8;
    store(data + bit / 8, value);
}

template <typename T>
constexpr uint64_t bytes_of(uint64_t count)
{
    return (count * kBits<T> + 7) / 8;
}

inline void check_local_room(Hardware memory, uint64_t end)
{
    const uint32_t room = capacity(kChip, memory);
    if (end > room)
        fault("overfills {}: {} bytes are needed and this chip has {}", kMemoryNames[int(memory)], end, room);
}

// The fields of a TBuffAddr, which libraries set to lay out memory themselves. Each stands for a part of the view.
struct PositionField {
    LocalView view;

    operator uint8_t() const { return view.position; }
    void operator=(uint8_t position)
    {
        view.position = position, view.memory = memory_at(TPosition(position));
        if (view.slot == LocalView::kUnset) view.slot = LocalView::kNoSlot, view.bytes = capacity(kChip, view.memory);
    }
};

struct AddressField {
    LocalView view;

    operator uint32_t() const { return view.start + view.offset; }
    // It is either an offset, or what GetPhyAddr gave.
    void operator=(uint64_t address)
    {
        const auto base = reinterpret_cast<uintptr_t>(core().memory(view.memory).data);
        view.start = address < capacity(kChip, Hardware::L1) ? address : address - base, view.offset = 0;
    }
};

struct LengthField {
    LocalView view;

    operator uint32_t() const { return view.bytes - view.offset; }
    void operator=(uint32_t bytes) { view.bytes = view.offset + whole_blocks(bytes); }
};

}  // namespace opgen::host

namespace AscendC {

template <typename T>
class GlobalTensor : public emu::Shaped {
public:
    using PrimType = T;

    // The device does not hold accesses to `size`, and neither does this.
    void SetGlobalBuffer(const T* buffer, uint64_t size = 0)
    {
        origin_ = address_ = reinterpret_cast<uintptr_t>(buffer);
        size_ = size;
    }

    GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor rest = *this;
        rest.address_ += emu::kBits<T> == 4 ? offset / 2 : offset * sizeof(T);
        rest.size_ -= offset < size_ ? offset : size_;
        return rest;
    }

    T GetValue(uint64_t index, OPGEN_SITE) const
    {
        emu::enter("GetValue", site);
        return emu::load<T>((*this)[index].view().reach(sizeof(T), emu::Access::kRead));
    }

    void SetValue(uint64_t index, T value, OPGEN_SITE) const
    {
        emu::enter("SetValue", site);
        (*this)[index].view().write({1, sizeof(T), 0}, reinterpret_cast<const uint8_t*>(&value));
    }

    __attribute__((noinline)) T& operator()(uint64_t index, OPGEN_SITE) const
    {
        emu::enter("GlobalTensor::operator()", site);
        const emu::GlobalView element = (*this)[index].view();
        return *reinterpret_cast<T*>(emu::lend(
            element.reach(sizeof(T), emu::Access::kEither), sizeof(T), std::is_integral_v<T>, &element,
            __builtin_return_address(0)));
    }

    T* GetPhyAddr(uint64_t offset = 0) const { return reinterpret_cast<T*>((*this)[offset].address_); }
    uint64_t GetSize() const { return size_; }

    template <typename U>
    GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> other;
        other.origin_ = origin_, other.address_ = address_, other.size_ = size_ * emu::kBits<T> / emu::kBits<U>;
        return other;
    }

    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode)
    {
    }

    // Not Ascend C.
    emu::GlobalView view() const { return {origin_, address_, alignof(T), std::is_integral_v<T>}; }

private:
    template <typename>
    friend class GlobalTensor;

    uintptr_t origin_ = 0, address_ = 0;
    uint64_t size_ = 0;
};

struct TBuffAddr {
    union {
        emu::LocalView view = {};
        emu::PositionField logicPos;
        emu::AddressField bufferAddr;
        emu::LengthField dataLen;
    };
};

template <typename T>
class LocalTensor : public emu::Shaped {
public:
    using PrimType = T;

    LocalTensor() {}
    LocalTensor(const emu::LocalView& view, uint64_t bytes) : view(view), bytes_(bytes) {}

    // These three are for a kernel that lays out local memory itself.
    LocalTensor(TPosition position, uint32_t address, uint32_t size, OPGEN_SITE)
    {
        emu::enter("LocalTensor", site);
        if (!emu::is_built_for(position)) emu::fault("is at a cube position, in a source with no code for a cube core");
        address_.logicPos = uint8_t(position);
        InitBuffer(address, size);
        emu::check_local_room(view.memory, address + bytes_);
        if (emu::kHasCubeSide && view.memory != Hardware::UB) emu::note_placed(view);
    }

    void InitBuffer(uint32_t address, uint32_t size)
    {
        bytes_ = emu::bytes_of<T>(size);
        view.start = address, view.offset = 0, view.slot = emu::LocalView::kNoSlot;
        view.bytes = emu::whole_blocks(address + bytes_) - address;
    }

    void SetAddr(const TBuffAddr& address) { view = address.view, bytes_ = address.dataLen; }

    // As in `c = a + b`.
    template <typename Operation, typename = typename Operation::IsOperation>
    void operator=(const Operation& operation) const
    {
        operation.write_to(*this);
    }

    LocalTensor operator[](uint32_t offset) const
    {
        LocalTensor rest = *this;
        const int64_t step = int32_t(offset) * int64_t(emu::kBits<T>) / 8;
        rest.view.offset += step;
        rest.bytes_ = step < int64_t(bytes_) ? bytes_ - step : 0;
        return rest;
    }

    T GetValue(uint32_t index, OPGEN_SITE) const
    {
        emu::enter("GetValue", site);
        return emu::load_element<T>(element(index, emu::Access::kRead), index * emu::kBits<T> % 8);
    }

    template <typename S>
    void SetValue(uint32_t index, S value, OPGEN_SITE) const
    {
        emu::enter("SetValue", site);
        emu::store_element(element(index, emu::Access::kWrite), index * emu::kBits<T> % 8, static_cast<T>(value));
    }

    T& operator()(uint32_t index, OPGEN_SITE) const
    {
        emu::enter("LocalTensor::operator()", site);
        return *reinterpret_cast<T*>(emu::lend(element(index, emu::Access::kEither), sizeof(T), std::is_integral_v<T>));
    }

    template <typename U>
    LocalTensor<U> ReinterpretCast() const
    {
        return {view, bytes_};
    }

    uint64_t GetPhyAddr(uint32_t offset = 0) const
    {
        return reinterpret_cast<uintptr_t>(emu::core().memory(view.memory).data) + view.start +
               (*this)[offset].view.offset;
    }

    uint32_t GetSize() const { return bytes_ * 8 / emu::kBits<T>; }
    uint32_t GetLength() const { return bytes_; }
    void SetSize(uint32_t size) { bytes_ = emu::bytes_of<T>(size); }
    void SetBufferLen(uint32_t bytes) { bytes_ = bytes; }
    int32_t GetPosition() const { return int32_t(view.position); }
    void SetUserTag(TTagType tag) const { slot().tag = tag; }
    TTagType GetUserTag() const { return slot().tag; }

    template <typename U>
    void SetAddrWithOffset(const LocalTensor<U>& other, uint32_t offset)
    {
        *this = other[offset].template ReinterpretCast<T>();
    }

    union {
        // Not Ascend C.
        emu::LocalView view = {};
        TBuffAddr address_;
    };

private:
    uint8_t* element(uint32_t index, emu::Access access) const
    {
        return view.after(int32_t(index) * int64_t(emu::kBits<T>) / 8).reach("element", sizeof(T), access, alignof(T));
    }

    emu::Slot& slot() const
    {
        emu::Core& core = emu::enter("A user tag", emu::Site(nullptr, 0));
        if (view.slot < 0) emu::fault("needs a tensor from a queue or a TBuf");
        return core.buffers.slots[view.slot];
    }

    uint64_t bytes_ = 0;
};

template <Hardware kHardware = Hardware::UB>
class LocalMemAllocator {
    static_assert(
        kHardware == Hardware::UB || emu::kHasCubeSide, OPGEN_NOT_ON_HOST "memory other than UB needs a cube core");
    // By Hardware.
    static constexpr TPosition kUsualPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                                    TPosition::A2, TPosition::B2,       TPosition::CO1,
                                                    TPosition::C2, TPosition::C2PIPE2GM};

public:
    template <TPosition kPosition, typename T>
    LocalTensor<T> Alloc(uint32_t size, OPGEN_SITE)
    {
        const LocalTensor<T> tensor(kPosition, next_, size, site);
        next_ += tensor.view.bytes;
        return tensor;
    }

    template <TPosition kPosition, typename T, uint32_t kSize>
    LocalTensor<T> Alloc(OPGEN_SITE)
    {
        return Alloc<kPosition, T>(kSize, site);
    }

    template <typename T>
    LocalTensor<T> Alloc(uint32_t size, OPGEN_SITE)
    {
        return Alloc<kUsualPositions[int(kHardware)], T>(size, site);
    }

    template <typename T, uint32_t kSize>
    LocalTensor<T> Alloc(OPGEN_SITE)
    {
        return Alloc<T>(kSize, site);
    }

    uint32_t GetCurAddr() const { return next_; }

private:
    uint32_t next_ = 0;
};

}  // namespace AscendC

namespace opgen::host {
using AscendC::GlobalTensor, AscendC::LocalTensor;
}
