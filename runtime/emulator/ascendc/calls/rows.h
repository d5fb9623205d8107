// High-level calls that see a tensor as a matrix: reductions along an axis, scans, broadcasts, pads, top-k and filters.
#pragma once

#include "../kernel_tiling/kernel_tiling.h"
#include "math.h"
#include "sort.h"

namespace opgen::host {

// The elements in the whole blocks that `count` of them take.
template <typename T>
constexpr uint64_t padded(uint64_t count)
{
    return whole_blocks(count * sizeof(T)) / sizeof(T);
}

template <typename T>
struct Matrix {
    Matrix(const LocalTensor<T>& tensor, Access access, uint64_t rows, uint64_t columns, uint64_t pitch)
        : rows(rows), columns(columns), pitch(pitch)
    {
        const char* const role = access == Access::kRead ? "source" : "destination";
        const Rows bytes{rows, bytes_of<T>(columns), bytes_of<T>(pitch)};
        elements = {tensor.view.reach(role, bytes, access), bytes.span() / sizeof(T)};
    }

    T operator()(uint64_t row, uint64_t column) const { return elements[row * pitch + column]; }

    template <typename Number>
    void set(uint64_t row, uint64_t column, Number value) const
    {
        elements.set(row * pitch + column, static_cast<T>(value));
    }

    uint64_t rows, columns, pitch;
    Array<T> elements;
};

template <typename T>
Matrix<T> shaped_like(const Matrix<T>& model, const LocalTensor<T>& tensor, Access access = Access::kWrite)
{
    return {tensor, access, model.rows, model.columns, model.pitch};
}

// Makes one number of each row, or of each column, with `combine`, and then `finish(number, how_many)`.
template <typename T, typename Combine, typename Finish>
void reduce_axis(const LocalTensor<T>& dst, const Matrix<T>& src, bool of_rows, Combine combine, Finish finish)
{
    const Array<T> to = writes(dst, of_rows ? src.rows : src.columns);
    check_apart(to, src.elements);
    const uint64_t length = of_rows ? src.columns : src.rows;
    for (uint64_t line = 0; line < to.count && length; ++line) {
        const auto element = [&](uint64_t i) -> Wide<T> { return of_rows ? src(line, i) : src(i, line); };
        Wide<T> result = element(0);
        for (uint64_t i = 1; i < length; ++i) result = combine(result, element(i));
        to.set(line, static_cast<T>(finish(result, length)));
    }
}

}  // namespace opgen::host

namespace AscendC {

// The axes from the outermost in: R is reduced, and A stays.
namespace Pattern::Reduce {
struct AR;
struct RA;
}  // namespace Pattern::Reduce

#define OPGEN_FOLDED(combined, finished)                     \
    [](emu::Wide<T> a, emu::Wide<T> b) { return combined; }, \
        [](emu::Wide<T> a, [[maybe_unused]] uint64_t n) { return finished; }

#define OPGEN_REDUCE_AXIS(name, dtypes, combined, finished, ...)                                                  \
    template <typename T, typename Axes, bool = false>                                                            \
    void name(                                                                                                    \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const uint32_t shape[], bool is_padded, \
        OPGEN_SITE)                                                                                               \
    {                                                                                                             \
        OPGEN_REQUIRE_DTYPE(name, (dtypes) || emu::kIs950);                                                       \
        emu::enter_composite(#name, site);                                                                        \
        const emu::Matrix<T> from(                                                                                \
            src, emu::Access::kRead, shape[0], shape[1], is_padded ? emu::padded<T>(shape[1]) : shape[1]);        \
        emu::reduce_axis(dst, from, std::is_same_v<Axes, Pattern::Reduce::AR>, OPGEN_FOLDED(combined, finished)); \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_AXIS, ReduceSum, sizeof(T) == 4, a + b, a)
OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_AXIS, ReduceMean, sizeof(T) == 4, a + b, a / n)
OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_AXIS, ReduceProd, sizeof(T) == 4, a* b, a)
OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_AXIS, ReduceMax, emu::is_real<T>, emu::larger(a, b), a)
OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_AXIS, ReduceMin, emu::is_real<T>, emu::smaller(a, b), a)
OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_AXIS, ReduceAny, sizeof(T) != 2, a || b, a)
OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_AXIS, ReduceAll, sizeof(T) != 2, a&& b, a)
#undef OPGEN_REDUCE_AXIS

// `outter` rows of `inner` elements, of which `n` count.
struct SumParams {
    uint32_t outter = 1, inner, n;
};
using MeanParams = SumParams;

#define OPGEN_REDUCE_ROWS(name, Option, finished, ...)                                                                \
    template <typename T, Option, auto...>                                                                            \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const SumParams& shape, OPGEN_SITE)   \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(name, emu::is_real<T>);                                                                   \
        emu::enter_composite(#name, site);                                                                            \
        [[maybe_unused]] const auto apart = emu::keep_apart(#name, opgen_scratch);                                    \
        emu::reduce_axis(                                                                                             \
            dst, {src, emu::Access::kRead, shape.outter, shape.n, shape.inner}, true, OPGEN_FOLDED(a + b, finished)); \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_ROWS, Sum, int32_t = -1, a)
OPGEN_SCRATCH_OR_NOT(OPGEN_REDUCE_ROWS, Mean, typename = T, a / n)
#undef OPGEN_REDUCE_ROWS
#undef OPGEN_FOLDED

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};

#define OPGEN_CUMSUM(name, ...)                                                                                 \
    template <typename T, const CumSumConfig& kConfig = defaultCumSumConfig>                                    \
    void name(                                                                                                  \
        const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src,                   \
        __VA_ARGS__ const CumSumInfo& shape, OPGEN_SITE)                                                        \
    {                                                                                                           \
        OPGEN_REQUIRE_DTYPE(name, emu::is_real<T>);                                                             \
        emu::enter_composite(#name, site);                                                                      \
        if (shape.inner != emu::padded<T>(shape.inner))                                                         \
            emu::fault("is given rows of {} elements, which have to be whole blocks", shape.inner);             \
        const emu::Matrix<T> from(src, emu::Access::kRead, shape.outter, shape.inner, shape.inner);             \
        const emu::Matrix<T> to(dst, emu::Access::kWrite, shape.outter, shape.inner, shape.inner);              \
        constexpr bool kAlongRows = kConfig.isLastAxis;                                                         \
        for (uint64_t line = 0; line < (kAlongRows ? to.rows : to.columns); ++line) {                           \
            float sum = 0;                                                                                      \
            for (uint64_t i = 0; i < (kAlongRows ? to.columns : to.rows); ++i)                                  \
                kAlongRows ? to.set(line, i, sum += from(line, i)) : to.set(i, line, sum += from(i, line));     \
        }                                                                                                       \
        const auto last = emu::writes(last_row, kConfig.outputLastRow && to.rows ? to.columns : 0, "last row"); \
        for (uint64_t i = 0; i < last.count; ++i) last.set(i, to(to.rows - 1, i));                              \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_CUMSUM, CumSum)
#undef OPGEN_CUMSUM

template <typename T, int32_t kRank, int32_t kAxis, bool = false>
void Broadcast(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const uint32_t dst_shape[],
    const uint32_t src_shape[],
    OPGEN_SITE)
{
    static_assert(kRank <= 2 && kAxis < kRank, "Broadcast takes one axis of one or two");
    emu::enter_waiting("Broadcast", site);
    for (int axis = 0; axis < kRank; ++axis) {
        if (src_shape[axis] != dst_shape[axis] && (axis != kAxis || src_shape[axis] != 1))
            emu::fault("cannot make {} into {} along axis {}", src_shape[axis], dst_shape[axis], axis);
    }
    const uint64_t columns = dst_shape[kRank - 1], src_rows = kRank == 2 ? *src_shape : 1,
                   src_columns = src_shape[kRank - 1];
    if (kRank == 2 && kAxis == 0 && *dst_shape > src_rows && columns != emu::padded<T>(columns) && !emu::kIs950)
        emu::fault("is given rows of {} elements, which have to be whole blocks along axis 0", columns);
    const emu::Array<T> to = emu::writes(dst, (kRank == 2 ? *dst_shape : 1) * columns),
                        from = emu::reads(src, src_rows * src_columns);
    if (to.count != from.count) emu::check_apart(to, from);
    for (uint64_t i = 0; i < to.count; ++i) to.set(i, from[i / columns % src_rows * src_columns + i % src_columns]);
}

#define OPGEN_BROADCAST(name, ...)                                                                                    \
    template <typename T, int32_t kRank, int32_t kAxis, bool = false>                                                 \
    void name(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dst_shape[], const uint32_t src_shape[], \
        __VA_ARGS__ OPGEN_SITE)                                                                                       \
    {                                                                                                                 \
        Broadcast<T, kRank, kAxis>(dst, src, dst_shape, src_shape, site);                                             \
    }

OPGEN_BROADCAST(Broadcast, const LocalTensor<uint8_t>&, )
OPGEN_SCRATCH_OR_NOT(OPGEN_BROADCAST, BroadCast)
#undef OPGEN_BROADCAST

struct PadParams {
    PadParams(uint16_t left = 0, uint16_t right = 0, int32_t value = 0)
        : leftPad(left), rightPad(right), padValue(value)
    {
    }
    uint16_t leftPad, rightPad;
    int32_t padValue;
};

// No chip heeds `leftPad`.
struct UnPadParams {
    UnPadParams(uint16_t left = 0, uint16_t right = 0) : leftPad(left), rightPad(right) {}
    uint16_t leftPad, rightPad;
};

// Pad widens rows to whole blocks. Rows that are whole already keep their width, and are filled from `srcOriWidth` on.
#define OPGEN_PADS(unused, ...)                                                                                        \
    template <typename T>                                                                                              \
    void Pad(                                                                                                          \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& pad,                                    \
        __VA_ARGS__ const PadTiling& tiling, OPGEN_SITE)                                                               \
    {                                                                                                                  \
        OPGEN_REQUIRE_DTYPE(Pad, sizeof(T) == 2 || sizeof(T) == 4);                                                    \
        emu::enter_waiting("Pad", site);                                                                               \
        const uint64_t width = tiling.srcWidth, whole = emu::padded<T>(width);                                         \
        const uint64_t left = width == whole ? 0 : pad.leftPad,                                                        \
                       end = left + (width == whole ? tiling.srcOriWidth : width);                                     \
        if (width == whole ? end + pad.rightPad > whole : end + pad.rightPad != whole)                                 \
            emu::fault("makes rows of {} elements, but their blocks hold {}", end + pad.rightPad, whole);              \
        const emu::Matrix<T> from(src, emu::Access::kRead, tiling.srcHeight, width, width),                            \
            to(dst, emu::Access::kWrite, from.rows, whole, whole);                                                     \
        if (width != whole) emu::check_apart(to.elements, from.elements);                                              \
        for (uint64_t row = 0; row < to.rows; ++row) {                                                                 \
            for (uint64_t i = 0; i < whole; ++i)                                                                       \
                to.set(                                                                                                \
                    row, i, i < left || (i >= end && i < end + pad.rightPad) ? T(pad.padValue) : from(row, i - left)); \
        }                                                                                                              \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    void UnPad(                                                                                                        \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pad,                                  \
        __VA_ARGS__ const UnPadTiling& tiling, OPGEN_SITE)                                                             \
    {                                                                                                                  \
        OPGEN_REQUIRE_DTYPE(UnPad, sizeof(T) == 2 || sizeof(T) == 4);                                                  \
        emu::enter_waiting("UnPad", site);                                                                             \
        const uint64_t width = tiling.srcWidth, kept = width - pad.rightPad;                                           \
        if (width != emu::padded<T>(width) || pad.rightPad > width)                                                    \
            emu::fault("cannot take {} from rows of {} elements, which have to be whole blocks", pad.rightPad, width); \
        const emu::Matrix<T> from(src, emu::Access::kRead, tiling.srcHeight, kept, width);                             \
        const auto to = emu::writes(dst, from.rows * kept);                                                            \
        for (uint64_t i = 0; i < to.count; ++i) to.set(i, from(i / kept, i % kept));                                   \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_PADS, )
#undef OPGEN_PADS

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };

struct TopKInfo {
    int32_t outter = 1, inner, n;
};

// In the normal mode each row of results starts on a block, and all rows share one row of indices.
#define OPGEN_TOP(name, ...)                                                                                      \
    template <                                                                                                    \
        typename T, bool kHasIndices = false, bool kHasFinished = false, bool = false,                            \
        TopKMode kMode = TopKMode::TOPK_NORMAL>                                                                   \
    void name(                                                                                                    \
        const LocalTensor<T>& dst, const LocalTensor<int32_t>& dst_indices, const LocalTensor<T>& src,            \
        const LocalTensor<int32_t>& src_indices, const LocalTensor<bool>& finished, __VA_ARGS__ int32_t k,        \
        const TopkTiling&, const TopKInfo& shape, bool largest = true, OPGEN_SITE)                                \
    {                                                                                                             \
        OPGEN_REQUIRE_DTYPE(name, emu::is_real<T>);                                                               \
        emu::enter_waiting(#name, site);                                                                          \
        if (k < 1 || k > shape.n) emu::fault("is asked for {} of {}", k, shape.n);                                \
        constexpr bool kIsNormal = kMode == TopKMode::TOPK_NORMAL;                                                \
        const emu::Matrix<T> from(src, emu::Access::kRead, shape.outter, shape.n, shape.inner);                   \
        const emu::Matrix<T> to(dst, emu::Access::kWrite, from.rows, k, kIsNormal ? emu::padded<T>(k) : k);       \
        const emu::Matrix<int32_t> places(                                                                        \
            dst_indices, emu::Access::kWrite, from.rows, k, kIsNormal ? emu::padded<int32_t>(k) : k);             \
        emu::check_apart(to.elements, from.elements);                                                             \
        const emu::Matrix<int32_t> indices(                                                                       \
            src_indices, emu::Access::kRead,                                                                      \
            !kHasIndices ? 0                                                                                      \
            : kIsNormal  ? 1                                                                                      \
                         : from.rows,                                                                             \
            shape.n, shape.inner);                                                                                \
        const auto is_finished = kHasFinished ? emu::reads(finished, from.rows, "finished") : emu::Array<bool>(); \
        std::vector<emu::Record<T>> row(shape.n);                                                                 \
        for (uint32_t line = 0; line < from.rows; ++line) {                                                       \
            for (uint32_t i = 0; i < row.size(); ++i)                                                             \
                row[i] = {from(line, i), kHasIndices ? indices(kIsNormal ? 0 : line, i) : i};                     \
            emu::sort(row.data(), row.size(), [=](const auto& a, const auto& b) {                                 \
                return largest ? emu::ranks_before(a.score, b.score) : emu::ranks_before(b.score, a.score);       \
            });                                                                                                   \
            for (int32_t i = 0; i < k; ++i)                                                                       \
                to.set(line, i, row[i].score),                                                                    \
                    places.set(line, i, kHasFinished && is_finished[line] ? shape.n : row[i].index);              \
        }                                                                                                         \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_TOP, TopK)
#undef OPGEN_TOP

struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

// A mask that is narrower than the source has a bit for each element, and any other a byte.
#define OPGEN_DROP_OUT(name, ...)                                                                                    \
    template <typename T, bool = false, uint32_t = 0>                                                                \
    void name(                                                                                                       \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,                      \
        __VA_ARGS__ float kept, const DropOutShapeInfo& shape, OPGEN_SITE)                                           \
    {                                                                                                                \
        emu::enter_composite(#name, site);                                                                           \
        const uint64_t width = shape.srcLastAxis, mask_width = shape.maskLastAxis;                                   \
        const auto from = emu::reads(src, shape.firstAxis * width), to = emu::writes(dst, from.count);               \
        const auto keeps = emu::reads(mask, shape.firstAxis * mask_width, "mask");                                   \
        for (uint64_t i = 0; i < to.count; ++i) {                                                                    \
            const uint64_t row = i / width * mask_width, column = i % width;                                         \
            const bool stays = mask_width < width ? keeps[row + column / 8] >> column % 8 & 1 : keeps[row + column]; \
            to.set(i, stays ? double(from[i]) / kept : 0);                                                           \
        }                                                                                                            \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_DROP_OUT, DropOut)
#undef OPGEN_DROP_OUT

// Takes the second source where the mask is not zero.
#define OPGEN_SELECT_BY_BYTES(name, First, Second)                                                       \
    template <typename T, typename U, bool = true>                                                       \
    void name(                                                                                           \
        const LocalTensor<T>& dst, const First& first, const Second& second, const LocalTensor<U>& mask, \
        const LocalTensor<uint8_t>&, const SelectWithBytesMaskShapeInfo& shape, OPGEN_SITE)              \
    {                                                                                                    \
        emu::enter_composite(#name, site);                                                               \
        const emu::Matrix<U> choices(                                                                    \
            mask, emu::Access::kRead, shape.firstAxis, shape.srcLastAxis, shape.maskLastAxis);           \
        const auto to = emu::writes(dst, choices.rows * choices.columns);                                \
        const auto a = emu::input(first, to, emu::Overlap::kAllowed);                                    \
        const auto b = emu::input(second, to, emu::Overlap::kAllowed);                                   \
        for (uint64_t i = 0; i < to.count; ++i)                                                          \
            to.set(i, choices(i / choices.columns, i % choices.columns) ? b[i] : a[i]);                  \
    }

OPGEN_SELECT_BY_BYTES(Select, LocalTensor<T>, T)
OPGEN_SELECT_BY_BYTES(Select, T, LocalTensor<T>)
OPGEN_SELECT_BY_BYTES(SelectWithBytesMask, LocalTensor<T>, T)
OPGEN_SELECT_BY_BYTES(SelectWithBytesMask, T, LocalTensor<T>)
#undef OPGEN_SELECT_BY_BYTES

}  // namespace AscendC
