// Views of global and local memory. Making or slicing one is never a fault; each access is checked.
#pragma once

#include "opgen_core.h"
#include "opgen_numbers.h"

namespace AscendC {

enum class TPosition : uint8_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, TSCM };
using QuePosition = TPosition;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

}  // namespace AscendC

namespace opgen::host {

constexpr bool is_vector_position(AscendC::TPosition position)
{
    return position >= AscendC::TPosition::VECIN && position <= AscendC::TPosition::VECCALC;
}

// A LocalTensor without its type.
struct LocalView {
    static constexpr int kUnset = -1, kNoSlot = -2;

    // The buffer's place in the unified buffer, and the view's in that.
    uint32_t start = 0, bytes = 0;
    int64_t offset = 0;
    int slot = kUnset;
    uint32_t lease = 0;

    // Checks the first `length` bytes, and returns them. `role` names the operand.
    uint8_t* reach(const char* role, uint64_t length, Access access, uint32_t alignment = kBlockBytes) const
    {
        const auto refuse = [&](const char* why, auto... numbers) {
            fault(std::string(verb(access)) + " its " + role + why, numbers...);
        };
        if (slot == kUnset) refuse(", a LocalTensor that was never given memory");
        if (slot >= 0 && core().slots[slot].state == Slot::kDropped) refuse(" after its TPipe was reset");
        if (slot >= 0 && core().slots[slot].lease != lease) refuse(" after FreeTensor");
        if (length == 0) return core().local.data();
        if ((start + offset) % alignment) {
            refuse(
                " misaligned: it starts at byte {} of the unified buffer, not a multiple of {}", start + offset,
                alignment);
        }
        if (offset < 0) refuse(" out of bounds: it starts {} bytes before its local buffer", -offset);
        if (length > bytes || uint64_t(offset) > bytes - length) {
            refuse(
                " out of bounds: {} bytes at byte {} of a local buffer of {}; that is {} past its end", length, offset,
                bytes, offset + length - bytes);
        }
        return core().local.data() + start + offset;
    }
};

// The same bytes are seen as several types, which only memcpy may do.
template <typename T>
T load(const uint8_t* from)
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

inline void check_local_room(uint64_t end)
{
    if (end <= kLocalBytes) return;
    fault("overfills the unified buffer: {} bytes are needed and this chip has {}", end, kLocalBytes);
}

}  // namespace opgen::host

namespace AscendC {

template <typename T>
class GlobalTensor {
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
        rest.address_ += offset * sizeof(T);
        rest.size_ -= offset < size_ ? offset : size_;
        return rest;
    }

    T GetValue(uint64_t index, OPGEN_SITE) const
    {
        emu::enter("GetValue", site);
        return emu::load<T>((*this)[index].reach(sizeof(T), emu::Access::kRead));
    }

    void SetValue(uint64_t index, T value, OPGEN_SITE) const
    {
        emu::enter("SetValue", site);
        emu::store((*this)[index].reach(sizeof(T), emu::Access::kWrite), value);
    }

    T& operator()(uint64_t index) const
    {
        emu::enter("GlobalTensor::operator()", emu::Site(nullptr, 0));
        return *reinterpret_cast<T*>((*this)[index].reach(sizeof(T), emu::Access::kRead));
    }

    T* GetPhyAddr(uint64_t offset = 0) const { return reinterpret_cast<T*>((*this)[offset].address_); }
    uint64_t GetSize() const { return size_; }

    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode)
    {
    }

    // Checks the first `bytes` bytes, and returns them. Not Ascend C.
    uint8_t* reach(uint64_t bytes, emu::Access access) const
    {
        emu::check_global(origin_, address_, bytes, access);
        if (bytes && address_ % alignof(T))
            emu::fault("is misaligned: a global address is no multiple of {}", alignof(T));
        return reinterpret_cast<uint8_t*>(address_);
    }

private:
    uintptr_t origin_ = 0, address_ = 0;
    uint64_t size_ = 0;
};

template <typename T>
class LocalTensor {
public:
    using PrimType = T;

    LocalTensor() = default;
    LocalTensor(const emu::LocalView& view, uint64_t bytes) : view(view), bytes_(bytes) {}

    // For a kernel that lays out the unified buffer itself.
    LocalTensor(TPosition position, uint32_t address, uint32_t size, OPGEN_SITE) : bytes_(size * sizeof(T))
    {
        emu::enter("LocalTensor", site);
        if (!emu::is_vector_position(position)) emu::fault("is at a cube position, which the host does not have");
        emu::check_local_room(address + bytes_);
        view = {address, uint32_t(emu::whole_blocks(address + bytes_) - address), 0, emu::LocalView::kNoSlot};
    }

    LocalTensor operator[](uint32_t offset) const
    {
        LocalTensor rest = *this;
        const int64_t step = int32_t(offset) * int64_t(sizeof(T));
        rest.view.offset += step;
        rest.bytes_ = step < int64_t(bytes_) ? bytes_ - step : 0;
        return rest;
    }

    T GetValue(uint32_t index, OPGEN_SITE) const
    {
        emu::enter("GetValue", site);
        return emu::load<T>(element(index, emu::Access::kRead));
    }

    template <typename S>
    void SetValue(uint32_t index, S value, OPGEN_SITE) const
    {
        emu::enter("SetValue", site);
        emu::store(element(index, emu::Access::kWrite), static_cast<T>(value));
    }

    T& operator()(uint32_t index) const
    {
        emu::enter("LocalTensor::operator()", emu::Site(nullptr, 0));
        return *reinterpret_cast<T*>(element(index, emu::Access::kRead));
    }

    template <typename U>
    LocalTensor<U> ReinterpretCast() const
    {
        return {view, bytes_};
    }

    uint64_t GetPhyAddr(uint32_t offset = 0) const
    {
        return reinterpret_cast<uintptr_t>(emu::core().local.data()) + view.start + (*this)[offset].view.offset;
    }

    uint32_t GetSize() const { return bytes_ / sizeof(T); }
    uint32_t GetLength() const { return bytes_; }
    void SetSize(uint32_t size) { bytes_ = size * sizeof(T); }
    void SetBufferLen(uint32_t bytes) { bytes_ = bytes; }

    // Not Ascend C.
    emu::LocalView view;

private:
    uint8_t* element(uint32_t index, emu::Access access) const
    {
        return (*this)[index].view.reach("element", sizeof(T), access, alignof(T));
    }

    uint64_t bytes_ = 0;
};

template <Hardware kHardware = Hardware::UB>
class LocalMemAllocator {
    static_assert(kHardware == Hardware::UB, "the host runs vector kernels only, so it has no memory but UB");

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
        return Alloc<TPosition::VECCALC, T>(size, site);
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
