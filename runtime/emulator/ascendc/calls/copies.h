// Copies between global and local memory, and the atomic modes of those that go out.
#pragma once

#include "../cube/copies.h"
#include "tensors.h"

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace AscendC {

// Each stride is the gap between one block's end and the next one's start.
struct DataCopyParams {
    DataCopyParams() = default;
    DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap)
    {
    }

    uint16_t blockCount = 1, blockLen = 0;
    union {
        uint16_t srcStride = 0, srcGap;
    };
    union {
        uint16_t dstStride = 0, dstGap;
    };
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// A copy from or to global memory pays no heed to these.
struct DataCopyEnhancedParams {
    DataCopyEnhancedParams() = default;
    DataCopyEnhancedParams(BlockMode mode, DeqScale, uint64_t, uint8_t, bool, pad_t, uint64_t) : blockMode(mode) {}

    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
};

struct DataCopyExtParams {
    // On a 950 a source's rows may overlap, with a gap that goes back.
    using Gap = std::conditional_t<emu::kIs950, int64_t, uint32_t>;

    DataCopyExtParams() = default;
    DataCopyExtParams(uint16_t count, uint32_t length, Gap src_gap, Gap dst_gap, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved)
    {
    }

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;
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

// The 950 can put rows end to end, and repeat a copy in two loops whose strides are in bytes.
enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };
using LoopModeParams = emu::CopyLoops;

}  // namespace AscendC

namespace opgen::host {

// Equal rows of bytes, and the distance from the start of one to the next on each side.
struct Transfer {
    uint64_t count, bytes, src_pitch, dst_pitch;
    // Whether the call can move only whole blocks.
    bool is_rounded_up = false;

    Rows from() const { return {count, bytes, src_pitch}; }
    Rows to() const { return {count, bytes, dst_pitch}; }
};

inline Transfer checked(Transfer rows)
{
    constexpr int kMaxRows = 4095;
    if (rows.count > kMaxRows) fault("is given a blockCount of {}; the most is {}", rows.count, kMaxRows);
    return rows;
}

OPGEN_SHARED Transfer one_row(uint32_t count, uint64_t bytes)
{
    if (bytes % kBlockBytes) {
        report(
            kPartialBlock,
            "is misaligned: {} elements are {} bytes, not a multiple of 32, so a device drops the last {} bytes; "
            "DataCopyPad takes any length",
            {count, bytes, bytes % kBlockBytes});
    }
    return {1, bytes - bytes % kBlockBytes, 0, 0, true};
}

inline Transfer block_rows(const AscendC::DataCopyParams& params)
{
    const uint64_t bytes = params.blockLen * kBlockBytes;
    return checked(
        {params.blockCount, bytes, bytes + params.srcStride * kBlockBytes, bytes + params.dstStride * kBlockBytes,
         true});
}

// The pipe that copies from one kind of tensor to another.
template <template <typename> class To, template <typename> class From>
constexpr pipe_t kCopier = std::is_same_v<From<char>, GlobalTensor<char>> ? PIPE_MTE2
                           : std::is_same_v<To<char>, GlobalTensor<char>> ? PIPE_MTE3
                                                                          : PIPE_V;

OPGEN_SHARED void move_rows(const LocalView& dst, GlobalView src, const Transfer& rows)
{
    if constexpr (kHasCubeSide) check_reaches_global(dst, "destination");
    src.is_rounded_up = rows.is_rounded_up;
    src.read(rows.from(), dst.reach("destination", rows.to(), Access::kWrite), rows.dst_pitch);
}

OPGEN_SHARED void move_rows(const GlobalView& dst, const LocalView& src, const Transfer& rows)
{
    if constexpr (kHasCubeSide) check_reaches_global(src, "source");
    dst.write(rows.to(), src.reach("source", rows.from(), Access::kRead), rows.src_pitch);
}

OPGEN_SHARED void move_rows(const LocalView& dst, const LocalView& src, const Transfer& rows)
{
    const uint8_t* const from = src.reach("source", rows.from(), Access::kRead);
    uint8_t* const to = dst.reach("destination", rows.to(), Access::kWrite);
    // No block may be written over before its turn.
    if (to < from + rows.from().span() && from < to + rows.to().span()) {
        Picks written(dst, "destination", Access::kWrite);
        for (uint64_t row = 0; row < rows.count; ++row) {
            for (uint64_t byte = 0; byte < rows.bytes; byte += kBlockBytes) {
                written.check_apart(from + row * rows.src_pitch + byte, 1);
                written.at(row * rows.dst_pitch + byte, 1, 1);
            }
        }
    }
    for (uint64_t row = 0; row < rows.count && rows.bytes; ++row)
        std::memmove(to + row * rows.dst_pitch, from + row * rows.src_pitch, rows.bytes);
}

template <typename T>
GlobalView view_of(const GlobalTensor<T>& tensor)
{
    return tensor.view();
}

template <typename T>
const LocalView& view_of(const LocalTensor<T>& tensor)
{
    return tensor.view;
}

// Calls `copy` with each pair of starts that SetLoopModePara asks for.
template <typename To, typename From, typename Copy>
void in_loops(const To& dst, const From& src, Copy copy)
{
    constexpr bool comes_in = std::is_same_v<From, GlobalTensor<typename From::PrimType>>;
    constexpr uint32_t size = sizeof(typename From::PrimType);
    const CopyLoops loops = kIs950 ? registers().copy_loops[comes_in] : CopyLoops();
    for (uint32_t outer = 0; outer < loops.loop2Size; ++outer) {
        for (uint32_t inner = 0; inner < loops.loop1Size; ++inner) {
            copy(
                dst[(outer * loops.loop2DstStride + inner * loops.loop1DstStride) / size],
                src[(outer * loops.loop2SrcStride + inner * loops.loop1SrcStride) / size]);
        }
    }
}

template <template <typename> class To, template <typename> class From, typename T>
void copy_rows(const To<T>& dst, const From<T>& src, const Transfer& rows)
{
    constexpr bool is_global = std::is_same_v<To<T>, GlobalTensor<T>> && std::is_same_v<To<T>, From<T>>;
    static_assert(!is_global, "there is no copy from global to global memory; go through a LocalTensor");
    if constexpr (!is_global) move_rows(view_of(dst), view_of(src), rows);
}

template <typename T>
void check_whole_elements(uint64_t bytes)
{
    if (bytes % sizeof(T)) fault("is misaligned: blockLen is in bytes, and {} is no multiple of {}", bytes, sizeof(T));
}

template <typename T>
void set_pad_value(T value)
{
    std::memcpy(&registers().pad_value, &value, sizeof(T));
}

// With no padding asked for, the device fills a row's last block with its first element, whatever isPad is;
// but a 950 heeds isPad.
OPGEN_SHARED void pad_rows(uint8_t* to, const Transfer& rows, uint64_t left, uint64_t right, uint32_t size, bool is_pad)
{
    for (uint64_t row = 0; row < rows.count && rows.bytes; ++row, to += rows.dst_pitch) {
        const void* filler = left + right || (kIs950 && is_pad) ? static_cast<const void*>(&registers().pad_value) : to;
        for (uint64_t byte = 0; byte < left; byte += size) std::memcpy(to + byte, filler, size);
        for (uint64_t byte = left + rows.bytes; byte < whole_blocks(left + rows.bytes + right); byte += size)
            std::memcpy(to + byte, filler, size);
    }
}

// `lowest` is how far back the source's gap may go.
template <typename Params>
void check_gaps(const Params& params, int64_t lowest)
{
    const int64_t src_gap = params.srcStride, dst_gap = params.dstStride;
    if (src_gap < lowest || dst_gap < 0)
        fault("is given strides of {} and {}; the least are {} and 0", src_gap, dst_gap, lowest);
}

template <AscendC::PaddingMode kMode, typename T, typename Params, typename Pad>
void copy_in_padded(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params, const Pad& pad)
{
    const uint64_t bytes = params.blockLen, left = pad.leftPadding * sizeof(T), right = pad.rightPadding * sizeof(T);
    check_whole_elements<T>(bytes);
    check_gaps(params, -int64_t(bytes));
    if (left > kBlockBytes || right > kBlockBytes) fault("pads by {} and {} bytes; the most is 32", left, right);
    if (pad.isPad) set_pad_value(pad.paddingValue);
    if constexpr (kMode == AscendC::PaddingMode::Compact) {
        const uint64_t end = params.blockCount * bytes;
        uint8_t* to = dst.view.reach("destination", whole_blocks(end), Access::kWrite);
        for (uint64_t byte = end; byte % kBlockBytes; byte += sizeof(T))
            std::memcpy(to + byte, &registers().pad_value, sizeof(T));
        return copy_rows(dst, src, checked({params.blockCount, bytes, bytes + params.srcStride, bytes}));
    }
    const uint64_t padded = whole_blocks(left + bytes + right);
    const Transfer rows = checked(
        {params.blockCount, bytes, bytes + params.srcStride, padded + uint64_t(params.dstStride) * kBlockBytes});
    uint8_t* const to = dst.view.reach("destination", {rows.count, bytes ? padded : 0, rows.dst_pitch}, Access::kWrite);
    src.view().read(rows.from(), to + left, rows.dst_pitch);
    pad_rows(to, rows, left, right, sizeof(T), pad.isPad);
}

template <AscendC::PaddingMode kMode, typename T, typename Params>
void copy_out_padded(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params)
{
    const uint64_t bytes = params.blockLen;
    check_whole_elements<T>(bytes);
    check_gaps(params, 0);
    const uint64_t src_pitch =
        kMode == AscendC::PaddingMode::Compact ? bytes : whole_blocks(bytes) + uint64_t(params.srcStride) * kBlockBytes;
    copy_rows(dst, src, checked({params.blockCount, bytes, src_pitch, bytes + params.dstStride}));
}

template <typename T, Fold kKind>
void fold_into(uint8_t* to, const uint8_t* from, uint64_t bytes)
{
    for (uint64_t at = 0; at + sizeof(T) <= bytes; at += sizeof(T)) {
        const Wide<T> a = load<T>(to + at), b = load<T>(from + at);
        store(to + at, T(kKind == Fold::kSum ? a + b : (kKind == Fold::kMax) == (a > b) ? a : b));
    }
}

template <typename T>
void set_atomic(const char* call, Site site, Fold kind)
{
    // A device compiles this with any dtype, and kernels have it in branches that such a dtype never takes.
    enter(call, site);
    if (!is_one_of<T, int8_t, int16_t, int32_t, half, bfloat16_t, float>) fault("does not take this dtype");
    registers().atomic_kind = kind, registers().atomic_dtype = typeid(T);
    registers().atomic = kind == Fold::kSum   ? fold_into<T, Fold::kSum>
                         : kind == Fold::kMax ? fold_into<T, Fold::kMax>
                                              : fold_into<T, Fold::kMin>;
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_DATA_COPY(To, From)                                                                               \
    template <typename T>                                                                                       \
    void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count, OPGEN_SITE)                             \
    {                                                                                                           \
        emu::enter("DataCopy", site, emu::kCopier<To, From>);                                                   \
        emu::copy_rows(dst, src, emu::one_row(count, emu::bytes_of<T>(count)));                                 \
    }                                                                                                           \
    template <typename T>                                                                                       \
    void DataCopy(                                                                                              \
        const To<T>& dst, const From<T>& src, const DataCopyParams& params, const DataCopyEnhancedParams& = {}, \
        OPGEN_SITE)                                                                                             \
    {                                                                                                           \
        emu::enter("DataCopy", site, emu::kCopier<To, From>);                                                   \
        emu::copy_rows(dst, src, emu::block_rows(params));                                                      \
    }

OPGEN_DATA_COPY(LocalTensor, GlobalTensor)
OPGEN_DATA_COPY(GlobalTensor, LocalTensor)
OPGEN_DATA_COPY(GlobalTensor, GlobalTensor)
#undef OPGEN_DATA_COPY

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& by, OPGEN_SITE)
{
    if constexpr (emu::kHasCubeSide) {
        if (dst.view.memory != Hardware::UB || src.view.memory != Hardware::UB)
            return emu::copy_for_cube(
                site, dst.view, src.view, {by.blockCount, by.blockLen, by.srcStride, by.dstStride});
    }
    emu::enter("DataCopy", site, PIPE_V);
    emu::copy_rows(dst, src, emu::block_rows(by));
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, OPGEN_SITE)
{
    if constexpr (emu::kHasCubeSide) {
        if (dst.view.memory != Hardware::UB || src.view.memory != Hardware::UB)
            return emu::copy_for_cube(site, dst.view, src.view, emu::bytes_of<T>(count));
    }
    emu::enter("DataCopy", site, PIPE_V);
    emu::copy_rows(dst, src, emu::one_row(count, emu::bytes_of<T>(count)));
}

#if __NPU_ARCH__ == 2002
#define OPGEN_NOT_ON_310P [[deprecated("a 310P has no DataCopyPad, so this copies nothing there")]]
#else
#define OPGEN_NOT_ON_310P
#endif

#if __NPU_ARCH__ == 3510
#define OPGEN_PADDED_COPY(copy, ...) \
    emu::in_loops(dst, src, [&](const auto& dst, const auto& src) { emu::copy<kMode>(dst, src, __VA_ARGS__); })

inline void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType way)
{
    emu::registers().copy_loops[int(way)] = loops;
}
inline void ResetLoopModePara(DataCopyMVType way) { SetLoopModePara({}, way); }
#else
#define OPGEN_PADDED_COPY(copy, ...)                                                    \
    static_assert(kMode == PaddingMode::Normal, "only a 950 has PaddingMode::Compact"); \
    if (emu::kIs310P) emu::fault("would copy nothing, since a 310P lacks it");          \
    emu::copy<kMode>(dst, src, __VA_ARGS__)
#endif

#define OPGEN_DATA_COPY_PAD(Params, Pad)                                                                         \
    template <typename T, PaddingMode kMode = PaddingMode::Normal>                                               \
    OPGEN_NOT_ON_310P void DataCopyPad(                                                                          \
        const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params, const Pad& pad, OPGEN_SITE) \
    {                                                                                                            \
        emu::enter("DataCopyPad", site, PIPE_MTE2);                                                              \
        OPGEN_PADDED_COPY(copy_in_padded, params, pad);                                                          \
    }                                                                                                            \
    template <typename T, PaddingMode kMode = PaddingMode::Normal>                                               \
    OPGEN_NOT_ON_310P void DataCopyPad(                                                                          \
        const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, OPGEN_SITE)                 \
    {                                                                                                            \
        emu::enter("DataCopyPad", site, PIPE_MTE3);                                                              \
        OPGEN_PADDED_COPY(copy_out_padded, params);                                                              \
    }

OPGEN_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
OPGEN_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)
#undef OPGEN_DATA_COPY_PAD
#undef OPGEN_PADDED_COPY
#undef OPGEN_NOT_ON_310P

template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value)
{
    emu::set_pad_value(value);
}

#define OPGEN_SET_ATOMIC(name, kind)           \
    template <typename T>                      \
    void name(OPGEN_SITE)                      \
    {                                          \
        emu::set_atomic<T>(#name, site, kind); \
    }

OPGEN_SET_ATOMIC(SetAtomicAdd, emu::Fold::kSum)
OPGEN_SET_ATOMIC(SetAtomicMax, emu::Fold::kMax)
OPGEN_SET_ATOMIC(SetAtomicMin, emu::Fold::kMin)
#undef OPGEN_SET_ATOMIC

inline void SetAtomicNone() { emu::registers().atomic = nullptr; }
inline void DisableDmaAtomic() { SetAtomicNone(); }

template <typename T>
void SetAtomicType(OPGEN_SITE)
{
    if (emu::registers().atomic) emu::set_atomic<T>("SetAtomicType", site, emu::registers().atomic_kind);
}

}  // namespace AscendC

inline void set_atomic_none() { AscendC::SetAtomicNone(); }
