// Calls that change a layout: transposes in the unified buffer, and copies that slice or go between ND and NZ.
#pragma once

#include "copies.h"
#include "lanes.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t { TRANSPOSE_ND2ND_B16 = 10, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW };

struct TransposeParamsExt {
    TransposeParamsExt() = default;
    TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type)
    {
    }

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    TransDataTo5HDParams() = default;
    TransDataTo5HDParams(bool dst_high, bool src_high, uint8_t repeats, uint16_t dst_repeat, uint16_t src_repeat)
        : dstHighHalf(dst_high),
          srcHighHalf(src_high),
          repeatTimes(repeats),
          dstRepStride(dst_repeat),
          srcRepStride(src_repeat)
    {
    }

    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

// One dimension, the innermost first. `stride` is a gap in elements, and `burstLen` counts the innermost's blocks.
struct SliceInfo {
    SliceInfo() = default;
    SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t size = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(size)
    {
    }

    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

// Here columns are 16 elements wide. The source's strides count 256 and 16 elements.
struct Nz2NdParamsFull {
    Nz2NdParamsFull() = default;
    Nz2NdParamsFull(
        uint16_t matrices,
        uint16_t rows,
        uint16_t columns,
        uint16_t src_matrix,
        uint16_t src_column,
        uint16_t dst_row,
        uint16_t dst_matrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(src_matrix),
          srcNStride(src_column),
          dstDStride(dst_row),
          dstNdMatrixStride(dst_matrix)
    {
    }

    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
             dstNdMatrixStride = 1;
};

// The 950's copy with strides, in elements, and padding for each of up to five loops, the innermost first.
template <uint8_t kRank>
struct NdDmaLoopInfo {
    uint64_t loopSrcStride[kRank] = {};
    uint32_t loopDstStride[kRank] = {}, loopSize[kRank] = {};
    uint8_t loopLpSize[kRank] = {}, loopRpSize[kRank] = {};
};

template <typename T, uint8_t kRank>
struct NdDmaParams {
    NdDmaLoopInfo<kRank> loopInfo;
    T constantValue;
};

// Padding that is set here holds for every loop.
struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xFFFF;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

}  // namespace AscendC

namespace opgen::host {

// It goes through a copy, since the destination may be the source.
template <typename T>
void transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint64_t matrices, uint64_t rows, uint64_t columns)
{
    const uint64_t size = rows * columns;
    const Array<T> from = reads(src, matrices * size), to = writes(dst, matrices * size);
    std::vector<T> result(from.count);
    for (uint64_t i = 0; i < from.count; ++i)
        result[i / size * size + i % columns * rows + i % size / columns] = from[i];
    for (uint64_t i = 0; i < from.count; ++i) to.set(i, result[i]);
}

// Each repeat reads 16 blocks as the rows of a matrix, and writes its columns to 16 others. Of bytes it takes half
// blocks.
template <typename T, typename Dst, typename Src>
void transpose_blocks(Dst dst_at, Src src_at, const AscendC::TransDataTo5HDParams& by)
{
    OPGEN_REQUIRE_DTYPE(TransDataTo5HD, sizeof(T) <= 4);
    constexpr int kRows = AscendC::NCHW_CONV_ADDR_LIST_SIZE, kColumns = sizeof(T) == 4 ? 8 : 16;
    const int src_skip = sizeof(T) == 1 && by.srcHighHalf ? 16 : 0,
              dst_skip = sizeof(T) == 1 && by.dstHighHalf ? 16 : 0;
    std::vector<bool> written(kChip.ub_bytes / kBlockBytes);
    const auto number_of = [](const uint8_t* block) {
        return (block - core().memory(Hardware::UB).data) / kBlockBytes;
    };
    for (int repeat = 0; repeat < by.repeatTimes; ++repeat) {
        // A single repeat starts one stride in.
        const int64_t step = (by.repeatTimes == 1 ? 1 : repeat) * kBlockBytes;
        T columns[kColumns * kRows];
        for (int row = 0; row < kRows; ++row) {
            const uint8_t* from = src_at(row).after(step * by.srcRepStride).reach("source", kBlockBytes, Access::kRead);
            if (written[number_of(from)]) report(kOverlap, kChainedRepeats);
            for (int i = 0; i < kColumns; ++i) columns[i * kRows + row] = load<T>(from + src_skip + i * sizeof(T));
        }
        for (int row = 0; row < kRows; ++row) {
            uint8_t* to = dst_at(row).after(step * by.dstRepStride).reach("destination", kBlockBytes, Access::kWrite);
            written[number_of(to)] = true;
            std::memcpy(to + dst_skip, columns + row * kColumns, kColumns * sizeof(T));
        }
    }
}

// The element at which each run of a slice starts.
template <typename T, typename Tensor>
std::vector<uint64_t> slice_starts(const Tensor& tensor, const AscendC::SliceInfo slices[], uint32_t rank)
{
    std::vector<uint64_t> starts{0};
    uint64_t pitch = 1;
    for (uint32_t axis = 0; axis < rank; ++axis) {
        const AscendC::SliceInfo& slice = slices[axis];
        const uint64_t run = axis ? 1 : slice.burstLen * kBlockBytes / sizeof(T);
        if (run == 0) fault("is given a burstLen of 0");
        std::vector<uint64_t> wider;
        for (uint64_t index = slice.startIndex; index + run <= slice.endIndex + 1ull; index += run + slice.stride) {
            for (const uint64_t start : starts) wider.push_back(start + index * pitch);
        }
        starts.swap(wider);
        pitch *= slice.shapeValue ? slice.shapeValue : tensor.GetShapeInfo().shape[axis];
    }
    return starts;
}

}  // namespace opgen::host

namespace AscendC {

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(Transpose, sizeof(T) == 2);
    emu::enter("Transpose", site, PIPE_V);
    emu::transpose(dst, src, 1, 16, 16);
}

template <typename T>
void Transpose(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<uint8_t>&,
    const TransposeParamsExt& by,
    OPGEN_SITE)
{
    emu::enter("Transpose", site, PIPE_V);
    const uint64_t pixels = by.hSize * by.wSize;
    if (by.transposeType != TransposeType::TRANSPOSE_ND2ND_B16) {
        const uint64_t count = by.nSize * by.cSize * pixels;
        if (pixels * sizeof(T) % ONE_BLK_SIZE)
            emu::fault("is given planes of {} elements, which have to be whole blocks", pixels);
        emu::check_apart(emu::writes(dst, count), emu::reads(src, count));
    }
    if (by.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC)
        return emu::transpose(dst, src, by.nSize, by.cSize, pixels);
    if (by.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW)
        return emu::transpose(dst, src, by.nSize, pixels, by.cSize);
    emu::transpose(dst, src, 1, 16, 16);
}

template <typename T>
void TransDataTo5HD(
    const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
    const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE],
    const TransDataTo5HDParams& by,
    OPGEN_SITE)
{
    emu::enter("TransDataTo5HD", site, PIPE_V);
    emu::transpose_blocks<T>([&](int row) { return dst[row].view; }, [&](int row) { return src[row].view; }, by);
}

template <typename T>
void TransDataTo5HD(const uint64_t dst[], const uint64_t src[], const TransDataTo5HDParams& by, OPGEN_SITE)
{
    emu::enter("TransDataTo5HD", site, PIPE_V);
    emu::transpose_blocks<T>(
        [&](int row) { return emu::view_at(dst[row]); }, [&](int row) { return emu::view_at(src[row]); }, by);
}

template <typename T>
void TransDataTo5HD(
    const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src, const TransDataTo5HDParams& by, OPGEN_SITE)
{
    emu::enter("TransDataTo5HD", site, PIPE_V);
    const auto addresses = [](const auto& list) {
        return reinterpret_cast<const uint64_t*>(emu::reads(list, NCHW_CONV_ADDR_LIST_SIZE, "list").data);
    };
    TransDataTo5HD<T>(addresses(dst), addresses(src), by, site);
}

template <typename T, template <typename> class To, template <typename> class From>
void DataCopy(
    const To<T>& dst,
    const From<T>& src,
    const SliceInfo dst_slices[],
    const SliceInfo src_slices[],
    uint32_t rank = 1,
    OPGEN_SITE)
{
    emu::enter("DataCopy", site, emu::kCopier<To, From>);
    const auto to = emu::slice_starts<T>(dst, dst_slices, rank), from = emu::slice_starts<T>(src, src_slices, rank);
    const uint64_t bytes = src_slices->burstLen * ONE_BLK_SIZE;
    if (to.size() != from.size() || dst_slices->burstLen != src_slices->burstLen)
        emu::fault("is given slices of different sizes");
    for (size_t i = 0; i < to.size(); ++i) emu::copy_rows(dst[to[i]], src[from[i]], {1, bytes, 0, 0});
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& by, OPGEN_SITE)
{
    emu::enter("DataCopy", site, PIPE_MTE2);
    if constexpr (emu::kHasCubeSide) {
        if (dst.view.memory != Hardware::UB) return emu::copy_as_columns(dst.view, src.view(), by, sizeof(T));
    }
    constexpr uint32_t kColumns = ONE_BLK_SIZE / sizeof(T);
    for (uint64_t matrix = 0; matrix < by.ndNum; ++matrix) {
        for (uint32_t first = 0; first < by.dValue; first += kColumns) {
            const uint64_t bytes = (by.dValue - first < kColumns ? by.dValue - first : kColumns) * sizeof(T);
            const emu::Transfer rows{
                by.nValue, bytes, by.srcDValue * sizeof(T), uint64_t(by.dstNzNStride) * ONE_BLK_SIZE};
            const auto column = dst[matrix * by.dstNzMatrixStride + first * by.dstNzC0Stride];
            uint8_t* to =
                column.view.reach("destination", {rows.count, ONE_BLK_SIZE, rows.dst_pitch}, emu::Access::kWrite);
            for (uint64_t row = 0; row < rows.count; ++row) std::memset(to + row * rows.dst_pitch, 0, ONE_BLK_SIZE);
            emu::copy_rows(column, src[matrix * by.srcNdMatrixStride + first], rows);
        }
    }
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& by, OPGEN_SITE)
{
    emu::enter("DataCopy", site, PIPE_MTE3);
    const emu::Transfer rows{by.nValue, BLOCK_CUBE * sizeof(T), BLOCK_CUBE * sizeof(T), by.dstDStride * sizeof(T)};
    for (uint64_t matrix = 0; matrix < by.ndNum; ++matrix) {
        for (uint32_t first = 0; first + BLOCK_CUBE <= by.dValue; first += BLOCK_CUBE) {
            emu::copy_rows(
                dst[matrix * by.dstNdMatrixStride + first],
                src[matrix * by.srcNdMatrixStride * 256 + first * by.srcNStride], rows);
        }
    }
}

#if __NPU_ARCH__ == 3510
inline void NdDmaDci() {}

template <typename T, uint8_t kRank, const NdDmaConfig& kConfig = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, kRank>& by, OPGEN_SITE)
{
    emu::enter("DataCopy", site, PIPE_MTE2);
    const NdDmaLoopInfo<kRank>& loops = by.loopInfo;
    int64_t before[kRank], sizes[kRank], total = 1;
    for (int axis = 0; axis < kRank; ++axis) {
        before[axis] = kConfig.loopLpSize == kConfig.unsetPad ? loops.loopLpSize[axis] : kConfig.loopLpSize;
        sizes[axis] = before[axis] + loops.loopSize[axis] +
                      (kConfig.loopRpSize == kConfig.unsetPad ? loops.loopRpSize[axis] : kConfig.loopRpSize);
        total *= loops.loopSize[axis] ? sizes[axis] : 0;
    }
    dst.view.locate("destination", total > 0, emu::Access::kWrite);
    emu::Picks places(dst.view, "destination", emu::Access::kWrite);
    for (int64_t element = 0; element < total; ++element) {
        uint64_t from = 0, to = 0;
        bool is_padding = false;
        for (int64_t axis = 0, rest = element; axis < kRank; rest /= sizes[axis++]) {
            const int64_t index = rest % sizes[axis] - before[axis], last = loops.loopSize[axis] - 1;
            is_padding |= !kConfig.isNearestValueMode && (index < 0 || index > last);
            from += (index < 0 ? 0 : index > last ? last : index) * loops.loopSrcStride[axis];
            to += rest % sizes[axis] * loops.loopDstStride[axis];
        }
        const T value =
            is_padding ? by.constantValue : emu::load<T>(src[from].view().reach(sizeof(T), emu::Access::kRead));
        emu::store(places.at(to * sizeof(T), sizeof(T), sizeof(T)), value);
    }
    places.touch_all();
}
#endif

}  // namespace AscendC
