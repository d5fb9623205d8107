// The softmaxes, which work on each row of a matrix. They compute in double precision and round once.
#pragma once

#include "rows.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0, oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

// The second two are the size before padding.
struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

}  // namespace AscendC

namespace opgen::host {

// A number for each row, which fills a block unless it `is_packed`.
template <typename T>
struct RowNumbers : Matrix<T> {
    RowNumbers(const LocalTensor<T>& tensor, Access access, uint64_t rows, bool is_packed = false)
        : Matrix<T>(tensor, access, rows, is_packed ? 1 : padded<T>(1), is_packed ? 1 : padded<T>(1))
    {
    }

    double operator[](uint64_t row) const { return (*this)(row, 0); }

    void fill(uint64_t row, double value) const
    {
        for (uint64_t i = 0; i < this->columns; ++i) this->set(row, i, value);
    }
};

// A call that is given no shape takes its source's.
template <bool kIsNz, typename T>
Matrix<T> softmax_source(const char* call, Site site, const LocalTensor<T>& src, AscendC::SoftMaxShapeInfo shape)
{
    static_assert(!kIsNz, OPGEN_NOT_ON_HOST "a softmax in NZ format serves a cube core");
    OPGEN_REQUIRE_DTYPE(A softmax, is_real<T>);
    enter_waiting(call, site);
    if (shape.srcM == 0 || shape.srcK == 0) {
        const AscendC::ShapeInfo own = src.GetShapeInfo();
        if (!own.shapeDim || !own.originalShapeDim)
            fault("has no shape: give it a SoftMaxShapeInfo, or call SetShapeInfo");
        const uint32_t pitch = own.shape[own.shapeDim - 1];
        shape = {
            uint32_t(pitch ? GetShapeSize(own) / pitch : 0), pitch, 0, own.originalShape[own.originalShapeDim - 1]};
    }
    return {src, Access::kRead, shape.srcM, shape.oriSrcK, shape.srcK};
}

// The largest of a row and `least`, and the sum of the exponentials once that is taken from each.
struct Exponentials {
    template <typename T>
    Exponentials(const Matrix<T>& src, uint64_t row, double least = -kInfinity) : max(least)
    {
        for (uint64_t i = 0; i < src.columns; ++i) max = larger<double>(max, src(row, i));
        for (uint64_t i = 0; i < src.columns; ++i) sum += std::exp(src(row, i) - max);
    }

    double max, sum = 0;
};

template <typename T>
void softmax_row(
    const Matrix<T>& dst, const Matrix<T>& src, uint64_t row, double max, double sum, bool takes_log = false)
{
    for (uint64_t i = 0; i < src.columns; ++i) {
        const double share = std::exp(src(row, i) - max) / sum;
        dst.set(row, i, takes_log ? std::log10(share) : share);
    }
}

template <typename T, typename S>
void softmax(
    const LocalTensor<T>& dst,
    const LocalTensor<S>& sum,
    const LocalTensor<S>& max,
    const Matrix<T>& src,
    bool takes_log)
{
    const Matrix<T> to = shaped_like(src, dst);
    if (takes_log) check_apart(to.elements, src.elements);
    const RowNumbers<S> sums(sum, Access::kWrite, src.rows), maxes(max, Access::kWrite, src.rows);
    for (uint64_t row = 0; row < src.rows; ++row) {
        const Exponentials found(src, row);
        softmax_row(to, src, row, found.max, found.sum, takes_log);
        sums.fill(row, found.sum), maxes.fill(row, found.max);
    }
}

// With `only_sums`, the destination gets each row's sum of products.
template <typename T>
void softmax_gradient(const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const Matrix<T>& src, bool only_sums)
{
    const Matrix<T> from = shaped_like(src, gradient, Access::kRead);
    const Matrix<T> to = only_sums ? RowNumbers<T>(dst, Access::kWrite, src.rows) : shaped_like(src, dst);
    for (uint64_t row = 0; row < src.rows; ++row) {
        double sum = 0;
        for (uint64_t i = 0; i < src.columns; ++i) sum += double(from(row, i)) * src(row, i);
        for (uint64_t i = 0; i < to.columns; ++i) to.set(row, i, only_sums ? sum : (from(row, i) - sum) * src(row, i));
    }
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_SOFTMAX_OPTIONS \
    bool = false, bool = false, bool kIsNz = false, const SoftmaxConfig &kConfig = SOFTMAX_DEFAULT_CFG
#define OPGEN_SOFTMAX_SHAPE const SoftMaxTiling &, const SoftMaxShapeInfo &shape = {}, OPGEN_SITE

#define OPGEN_SOFTMAXES(unused, ...)                                                                                  \
    template <typename T, bool = false, bool = false, const SoftmaxConfig& = SOFTMAX_DEFAULT_CFG>                     \
    void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ OPGEN_SOFTMAX_SHAPE)               \
    {                                                                                                                 \
        [[maybe_unused]] const auto apart = emu::keep_apart("SoftMax", opgen_scratch);                                \
        const auto from = emu::softmax_source<false>("SoftMax", site, src, shape), to = emu::shaped_like(from, dst);  \
        for (uint64_t row = 0; row < from.rows; ++row) {                                                              \
            const emu::Exponentials found(from, row);                                                                 \
            emu::softmax_row(to, from, row, found.max, found.sum);                                                    \
        }                                                                                                             \
    }                                                                                                                 \
    template <typename T, OPGEN_SOFTMAX_OPTIONS, typename S>                                                          \
    void SoftMax(                                                                                                     \
        const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<T>& src,   \
        __VA_ARGS__ OPGEN_SOFTMAX_SHAPE)                                                                              \
    {                                                                                                                 \
        [[maybe_unused]] const auto apart = emu::keep_apart("SoftMax", opgen_scratch);                                \
        emu::softmax(dst, sum, max, emu::softmax_source<kIsNz>("SoftMax", site, src, shape), false);                  \
    }                                                                                                                 \
    template <typename T, OPGEN_SOFTMAX_OPTIONS, typename S>                                                          \
    void SimpleSoftMax(                                                                                               \
        const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<T>& src,   \
        __VA_ARGS__ OPGEN_SOFTMAX_SHAPE)                                                                              \
    {                                                                                                                 \
        [[maybe_unused]] const auto apart = emu::keep_apart("SimpleSoftMax", opgen_scratch);                          \
        const auto from = emu::softmax_source<kIsNz>("SimpleSoftMax", site, src, shape),                              \
                   to = emu::shaped_like(from, dst);                                                                  \
        const emu::RowNumbers<S> sums(sum, emu::Access::kRead, from.rows), maxes(max, emu::Access::kRead, from.rows); \
        for (uint64_t row = 0; row < from.rows; ++row) emu::softmax_row(to, from, row, maxes[row], sums[row]);        \
    }                                                                                                                 \
    template <typename T, bool kUpdates = false, OPGEN_SOFTMAX_OPTIONS, typename S>                                   \
    void SoftmaxFlashV2(                                                                                              \
        const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<T>& src,   \
        const LocalTensor<T>& rescale, const LocalTensor<S>& old_sum, const LocalTensor<S>& old_max,                  \
        __VA_ARGS__ OPGEN_SOFTMAX_SHAPE)                                                                              \
    {                                                                                                                 \
        [[maybe_unused]] const auto apart = emu::keep_apart("SoftmaxFlashV2", opgen_scratch);                         \
        const auto from = emu::softmax_source<kIsNz>("SoftmaxFlashV2", site, src, shape),                             \
                   to = emu::shaped_like(from, dst);                                                                  \
        const auto numbers = [&](const auto& tensor, emu::Access access, bool is_used = true) {                       \
            return emu::RowNumbers(                                                                                   \
                tensor, access, is_used ? from.rows : 0, kConfig.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC);    \
        };                                                                                                            \
        const auto old_sums = numbers(old_sum, emu::Access::kRead, kUpdates),                                         \
                   old_maxes = numbers(old_max, emu::Access::kRead, kUpdates),                                        \
                   sums = numbers(sum, emu::Access::kWrite), maxes = numbers(max, emu::Access::kWrite);               \
        const auto rescales = numbers(rescale, emu::Access::kWrite, kUpdates);                                        \
        for (uint64_t row = 0; row < from.rows; ++row) {                                                              \
            const double least = kUpdates ? old_maxes[row] : -emu::kInfinity;                                         \
            emu::Exponentials found(from, row, least);                                                                \
            emu::softmax_row(to, from, row, found.max, 1);                                                            \
            if (kUpdates) {                                                                                           \
                found.sum += std::exp(least - found.max) * old_sums[row];                                             \
                rescales.fill(row, std::exp(least - found.max));                                                      \
            }                                                                                                         \
            sums.fill(row, found.sum), maxes.fill(row, found.max);                                                    \
        }                                                                                                             \
    }                                                                                                                 \
    template <typename T, bool = false, bool kIsNz = false>                                                           \
    void SoftmaxGrad(                                                                                                 \
        const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const LocalTensor<T>& src,                         \
        __VA_ARGS__ const SoftMaxTiling&, bool only_sums = false, const SoftMaxShapeInfo& shape = {}, OPGEN_SITE)     \
    {                                                                                                                 \
        [[maybe_unused]] const auto apart = emu::keep_apart("SoftmaxGrad", opgen_scratch);                            \
        emu::softmax_gradient(dst, gradient, emu::softmax_source<kIsNz>("SoftmaxGrad", site, src, shape), only_sums); \
    }                                                                                                                 \
    template <typename T, bool = false, bool kIsNz = false>                                                           \
    void SoftmaxGradFront(                                                                                            \
        const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const LocalTensor<T>& src,                         \
        __VA_ARGS__ OPGEN_SOFTMAX_SHAPE)                                                                              \
    {                                                                                                                 \
        [[maybe_unused]] const auto apart = emu::keep_apart("SoftmaxGradFront", opgen_scratch);                       \
        emu::softmax_gradient(dst, gradient, emu::softmax_source<kIsNz>("SoftmaxGradFront", site, src, shape), true); \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_SOFTMAXES, )

// CANN's is to base 10.
template <typename T, bool = false, bool kIsNz = false>
void LogSoftMax(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& sum,
    const LocalTensor<T>& max,
    const LocalTensor<T>& src,
    const LocalTensor<uint8_t>&,
    OPGEN_SOFTMAX_SHAPE)
{
    emu::softmax(dst, sum, max, emu::softmax_source<kIsNz>("LogSoftMax", site, src, shape), true);
}

#undef OPGEN_SOFTMAXES
#undef OPGEN_SOFTMAX_SHAPE
#undef OPGEN_SOFTMAX_OPTIONS

// Fills each row whose largest has the bits `marker`, and says whether there was one.
template <typename T, typename S, bool kIsNz = false, uint8_t kIsPacked = 0>
bool AdjustSoftMaxRes(
    const LocalTensor<T>& result,
    const LocalTensor<S>& max,
    uint32_t marker,
    T value,
    const SoftMaxShapeInfo& shape,
    OPGEN_SITE)
{
    const auto rows = emu::softmax_source<kIsNz>("AdjustSoftMaxRes", site, result, shape);
    const emu::RowNumbers<S> maxes(max, emu::Access::kRead, rows.rows, kIsPacked);
    bool found = false;
    for (uint64_t row = 0; row < rows.rows; ++row) {
        const S largest = maxes(row, 0);
        if (std::memcmp(&largest, &marker, sizeof(S))) continue;
        for (uint64_t i = 0; i < rows.columns; ++i) rows.set(row, i, value);
        emu::touch(rows.elements.data + row * rows.pitch * sizeof(T), rows.columns * sizeof(T), emu::Access::kWrite);
        found = true;
    }
    return found;
}

// The host splits no work, so only the sizes are filled in.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(
    const SoftMaxShapeInfo& shape, uint32_t, uint32_t, uint32_t, bool = false, bool = false, bool = false, bool = false)
{
    return {shape.srcM, shape.srcK, shape.srcM * shape.srcK};
}

}  // namespace AscendC
