// Copies between global and local memory, and the atomic modes of those that go out.
#pragma once

#include "opgen_tensors.h"

namespace AscendC {

// Each stride is the gap between one block's end and the next one's start.
struct DataCopyParams {
    DataCopyParams() = default;
    DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap)
    {
    }

    uint16_t blockCount = 1, blockLen = 0, srcStride = 0, dstStride = 0;
};

struct DataCopyExtParams {
    DataCopyExtParams() = default;
    DataCopyExtParams(uint16_t count, uint32_t length, uint32_t src_gap, uint32_t dst_gap, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved)
    {
    }

    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() = default;
    DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value)
    {
    }

    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = 0;
};

// Its paddingValue is an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace opgen::host {

// Equal rows of bytes, and the distance from the start of one to the next on each side.
struct Rows {
    uint64_t count, bytes, src_pitch, dst_pitch;

    uint64_t span(uint64_t pitch, uint64_t last) const { return count && bytes ? (count - 1) * pitch + last : 0; }
};

inline Rows checked(Rows rows)
{
    constexpr int kMaxRows = 4095;
    if (rows.count > kMaxRows) fault("is given a blockCount of {}; the most is {}", rows.count, kMaxRows);
    return rows;
}

inline Rows one_row(uint32_t count, uint64_t element_bytes)
{
    const uint64_t bytes = count * element_bytes;
    if (bytes % kBlockBytes) {
        fault(
            "is misaligned: {} elements are {} bytes, not a multiple of 32, so a device drops the last {} bytes; "
            "DataCopyPad takes any length",
            count, bytes, bytes % kBlockBytes);
    }
    return {1, bytes, bytes, bytes};
}

inline Rows block_rows(const AscendC::DataCopyParams& params)
{
    const uint64_t bytes = params.blockLen * kBlockBytes;
    return checked(
        {params.blockCount, bytes, bytes + params.srcStride * kBlockBytes, bytes + params.dstStride * kBlockBytes});
}

template <typename T>
uint8_t* reach(const AscendC::GlobalTensor<T>& tensor, uint64_t bytes, Access access)
{
    return tensor.reach(bytes, access);
}

template <typename T>
uint8_t* reach(const AscendC::LocalTensor<T>& tensor, uint64_t bytes, Access access)
{
    return tensor.view.reach(access == Access::kRead ? "source" : "destination", bytes, access);
}

template <template <typename> class To, template <typename> class From, typename T>
void copy_rows(const To<T>& dst, const From<T>& src, const Rows& rows)
{
    constexpr bool goes_out = std::is_same_v<To<T>, AscendC::GlobalTensor<T>>;
    static_assert(
        !goes_out || !std::is_same_v<To<T>, From<T>>,
        "there is no copy from global to global memory; go through a LocalTensor");
    const uint8_t* from = reach(src, rows.span(rows.src_pitch, rows.bytes), Access::kRead);
    uint8_t* to = reach(dst, rows.span(rows.dst_pitch, rows.bytes), Access::kWrite);
    for (uint64_t row = 0; row < rows.count && rows.bytes; ++row, from += rows.src_pitch, to += rows.dst_pitch) {
        if (goes_out && core().atomic) {
            core().atomic(to, from, rows.bytes);
        } else {
            std::memmove(to, from, rows.bytes);
        }
    }
}

template <typename T>
void check_whole_elements(uint64_t bytes)
{
    if (bytes % sizeof(T)) fault("is misaligned: blockLen is in bytes, and {} is no multiple of {}", bytes, sizeof(T));
}

template <typename T, typename Params, typename Pad>
void copy_in_padded(
    const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src, const Params& params, const Pad& pad)
{
    const uint64_t bytes = params.blockLen, left = pad.leftPadding * sizeof(T), right = pad.rightPadding * sizeof(T);
    check_whole_elements<T>(bytes);
    if (left > kBlockBytes || right > kBlockBytes) fault("pads by {} and {} bytes; the most is 32", left, right);
    const uint64_t padded = whole_blocks(left + bytes + right);
    const Rows rows = checked(
        {params.blockCount, bytes, bytes + params.srcStride, padded + uint64_t(params.dstStride) * kBlockBytes});
    const uint8_t* from = reach(src, rows.span(rows.src_pitch, bytes), Access::kRead);
    uint8_t* to = reach(dst, rows.span(rows.dst_pitch, padded), Access::kWrite);
    for (uint64_t row = 0; row < rows.count && bytes; ++row, from += rows.src_pitch, to += rows.dst_pitch) {
        // With no padding asked for, the device fills the last block with the row's first element, whatever isPad is.
        const void* filler = left + right == 0 ? from
                             : pad.isPad       ? static_cast<const void*>(&pad.paddingValue)
                                               : nullptr;
        std::memset(to, kPoison, padded);
        for (uint64_t at = 0; filler && at < padded; at += sizeof(T)) std::memcpy(to + at, filler, sizeof(T));
        std::memcpy(to + left, from, bytes);
    }
}

template <typename T, typename Params>
void copy_out_padded(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src, const Params& params)
{
    const uint64_t bytes = params.blockLen;
    check_whole_elements<T>(bytes);
    const uint64_t src_pitch = whole_blocks(bytes) + uint64_t(params.srcStride) * kBlockBytes;
    copy_rows(dst, src, checked({params.blockCount, bytes, src_pitch, bytes + params.dstStride}));
}

enum class Atomic { kAdd, kMax, kMin };

template <typename T, Atomic kKind>
void set_atomic()
{
    static_assert(
        is_one_of<T, int8_t, int16_t, int32_t, half, bfloat16_t, float>, "there are no atomics on this dtype");
    core().atomic = [](uint8_t* to, const uint8_t* from, uint64_t bytes) {
        for (uint64_t at = 0; at + sizeof(T) <= bytes; at += sizeof(T)) {
            const Wide<T> a = load<T>(to + at), b = load<T>(from + at);
            store(to + at, T(kKind == Atomic::kAdd ? a + b : (kKind == Atomic::kMax) == (a > b) ? a : b));
        }
    };
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_DATA_COPY(To, From)                                                                 \
    template <typename T>                                                                         \
    void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count, OPGEN_SITE)               \
    {                                                                                             \
        emu::enter("DataCopy", site);                                                             \
        emu::copy_rows(dst, src, emu::one_row(count, sizeof(T)));                                 \
    }                                                                                             \
    template <typename T>                                                                         \
    void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params, OPGEN_SITE) \
    {                                                                                             \
        emu::enter("DataCopy", site);                                                             \
        emu::copy_rows(dst, src, emu::block_rows(params));                                        \
    }

OPGEN_DATA_COPY(LocalTensor, GlobalTensor)
OPGEN_DATA_COPY(GlobalTensor, LocalTensor)
OPGEN_DATA_COPY(LocalTensor, LocalTensor)
OPGEN_DATA_COPY(GlobalTensor, GlobalTensor)
#undef OPGEN_DATA_COPY

#if __NPU_ARCH__ == 2002
#define OPGEN_NOT_ON_310P [[deprecated("a 310P has no DataCopyPad, so this runs on the host only")]]
#else
#define OPGEN_NOT_ON_310P
#endif

#define OPGEN_DATA_COPY_PAD(Params, Pad)                                                                         \
    template <typename T>                                                                                        \
    OPGEN_NOT_ON_310P void DataCopyPad(                                                                          \
        const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params, const Pad& pad, OPGEN_SITE) \
    {                                                                                                            \
        emu::enter("DataCopyPad", site);                                                                         \
        emu::copy_in_padded(dst, src, params, pad);                                                              \
    }                                                                                                            \
    template <typename T>                                                                                        \
    OPGEN_NOT_ON_310P void DataCopyPad(                                                                          \
        const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, OPGEN_SITE)                 \
    {                                                                                                            \
        emu::enter("DataCopyPad", site);                                                                         \
        emu::copy_out_padded(dst, src, params);                                                                  \
    }

OPGEN_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
OPGEN_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)
#undef OPGEN_DATA_COPY_PAD
#undef OPGEN_NOT_ON_310P

template <typename T>
void SetAtomicAdd()
{
    emu::set_atomic<T, emu::Atomic::kAdd>();
}

template <typename T>
void SetAtomicMax()
{
    emu::set_atomic<T, emu::Atomic::kMax>();
}

template <typename T>
void SetAtomicMin()
{
    emu::set_atomic<T, emu::Atomic::kMin>();
}

inline void SetAtomicNone() { emu::core().atomic = nullptr; }
inline void DisableDmaAtomic() { SetAtomicNone(); }

}  // namespace AscendC
