// The norms of a matrix's rows, their gradients, and Welford's running moments. They compute in double precision and
// round once, but for WelfordUpdate, which takes the device's steps in `float`.
#pragma once

#include "rows.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM;

enum class ReducePattern : uint32_t { AR, RA };

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM, NLCFG_NOBETA{{}, -1, true}, NLCFG_NOGAMMA{{}, -1, false, true},
    NLCFG_NOOPT{{}, -1, true, true};

// `aLength` rows of `rLengthWithPadding` elements, of which `rLength` count.
struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
using NormalizePara = LayerNormPara;

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

// `isInplace` copies the moments past `abComputeLength` as they are.
struct WelfordUpdateConfig {
    bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

// `nRec` is one over the number of updates, this one included.
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};

struct WelfordFinalizeConfig {
    bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG;

// Each of `abLength` lanes has had `rnLength` updates; or the first `headCountLength` have had `headCount`, and the
// others `tailCount`. `abRec` is one over the lanes, and `rRec` one over the updates of them all.
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec;
#if __NPU_ARCH__ == 3510
    float rRecWithCorrection = 0;
#endif
};

}  // namespace AscendC

namespace opgen::host {

template <typename T>
constexpr bool is_normable = is_real<T> || (kIs950 && std::is_same_v<T, bfloat16_t>);

template <typename T, typename Tiling>
Matrix<T> norm_source(const char* call, Site site, const LocalTensor<T>& src, const Tiling& tiling)
{
    OPGEN_REQUIRE_DTYPE(A norm, is_real<T>);
    enter_waiting(call, site);
    return {src, Access::kRead, uint64_t(tiling.bLength) * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

// The mean and the variance of `element(0)` to `element(count - 1)`.
struct Moments {
    Moments(double mean, double variance) : mean(mean), variance(variance) {}

    template <typename Element, typename = decltype(std::declval<Element>()(0))>
    Moments(uint64_t count, Element element)
    {
        for (uint64_t i = 0; i < count; ++i) mean += double(element(i)) / count;
        for (uint64_t i = 0; i < count; ++i) variance += std::pow(element(i) - mean, 2) / count;
    }

    double rstd(double epsilon) const { return 1 / std::sqrt(variance + epsilon); }
    double standardize(double x, double epsilon) const { return (x - mean) * rstd(epsilon); }

    double mean = 0, variance = 0;
};

// Gamma and beta, either of which a call may go without.
template <typename T>
struct Affine {
    Affine(
        const LocalTensor<T>& gamma,
        const LocalTensor<T>& beta,
        uint64_t columns,
        bool has_gamma = true,
        bool has_beta = true)
        : scales(has_gamma ? reads(gamma, columns, "gamma") : Array<T>()),
          shifts(has_beta ? reads(beta, columns, "beta") : Array<T>())
    {
    }

    double operator()(uint64_t column, double x) const
    {
        return x * (scales.count ? double(scales[column]) : 1) + (shifts.count ? double(shifts[column]) : 0);
    }

    Array<T> scales, shifts;
};

// Normalizes `element(row, column)` into `to`, and writes each row's moments.
template <typename T, typename Element>
void layer_norm(
    const Matrix<T>& to,
    const LocalTensor<T>& dst_mean,
    const LocalTensor<T>& dst_variance,
    const Affine<T>& affine,
    double epsilon,
    Element element)
{
    const auto means = writes(dst_mean, to.rows, "mean"), variances = writes(dst_variance, to.rows, "variance");
    for (uint64_t row = 0; row < to.rows; ++row) {
        const Moments found(to.columns, [&](uint64_t i) { return element(row, i); });
        for (uint64_t i = 0; i < to.columns; ++i)
            to.set(row, i, affine(i, found.standardize(element(row, i), epsilon)));
        means.set(row, found.mean), variances.set(row, found.variance);
    }
}

// The operands of the two calls that take a LayerNormPara.
template <typename T, typename U, const auto& kConfig>
struct Normalizer {
    Normalizer(
        const LocalTensor<T>& dst,
        const LocalTensor<T>& src,
        const LocalTensor<U>& gamma,
        const LocalTensor<U>& beta,
        AscendC::LayerNormPara shape)
        : from(src, Access::kRead, shape.aLength, shape.rLength, shape.rLengthWithPadding),
          to(shaped_like(from, dst)),
          affine(gamma, beta, shape.rLength, !kConfig.isNoGamma, !kConfig.isNoBeta)
    {
        OPGEN_REQUIRE_DTYPE(A norm, (is_normable<T> && is_one_of<U, T, float>));
        static_assert(!kConfig.isOnlyOutput, "no chip has a norm with isOnlyOutput");
        check_apart(to.elements, from.elements);
    }

    void apply(uint64_t row, Moments moments, double epsilon) const
    {
        for (uint64_t i = 0; i < to.columns; ++i) to.set(row, i, affine(i, moments.standardize(from(row, i), epsilon)));
    }

    Matrix<T> from, to;
    Affine<U> affine;
};

// The destination is the gradient of the source; `standardized` is what LayerNormGradBeta needs.
template <typename T>
void layer_norm_gradient(
    const Matrix<T>& dst,
    const Matrix<T>& standardized,
    const Matrix<T>& gradient,
    const Matrix<T>& src,
    const Array<T>& variances,
    const Array<T>& means,
    const Array<T>& scales,
    double epsilon)
{
    for (uint64_t row = 0; row < src.rows; ++row) {
        const Moments moments{double(means[row]), double(variances[row])};
        const auto scaled = [&](uint64_t i) { return double(gradient(row, i)) * scales[i]; };
        double level = 0, slope = 0, offset = 0;
        for (uint64_t i = 0; i < src.columns; ++i) {
            const double x = moments.standardize(src(row, i), epsilon);
            level += scaled(i) / src.columns, slope += scaled(i) * x / src.columns, offset += x / src.columns;
        }
        for (uint64_t i = 0; i < src.columns; ++i) {
            const double x = moments.standardize(src(row, i), epsilon);
            dst.set(row, i, (scaled(i) - level - slope * (x - offset)) * moments.rstd(epsilon));
            standardized.set(row, i, x);
        }
    }
}

// Joins the lanes' moments. `updates(lane)` is how many a lane has had, and `share(lane)` its part of the mean.
template <const AscendC::WelfordFinalizeConfig& kConfig, typename Updates, typename Share>
void join_moments(
    const LocalTensor<float>& dst_mean,
    const LocalTensor<float>& dst_variance,
    const LocalTensor<float>& src_mean,
    const LocalTensor<float>& src_squares,
    const AscendC::WelfordFinalizePara& lanes,
    Updates updates,
    Share share)
{
    static_assert(kIs950 || !kConfig.isCorrection, "WelfordFinalize with isCorrection needs a 950");
    const auto means = reads(src_mean, lanes.abLength, "mean"),
               squares = reads(src_squares, lanes.abLength, "variance");
    double mean = 0, sum = 0, scale = lanes.rRec;
#if __NPU_ARCH__ == 3510
    if (kConfig.isCorrection) scale = lanes.rRecWithCorrection;
#endif
    for (uint64_t i = 0; i < means.count; ++i) mean += share(i) * means[i];
    for (uint64_t i = 0; i < means.count; ++i) sum += squares[i] + updates(i) * std::pow(means[i] - mean, 2);
    // A2 and A3 clear the rest of the block.
    const auto put = [&](const Array<float>& to, double value) {
        check_apart(to, means), check_apart(to, squares);
        for (uint64_t i = 0; i < to.count; ++i) to.set(i, i ? 0 : value);
    };
    put(writes(dst_mean, kIs950 ? 1 : padded<float>(1), "mean"), mean);
    put(writes(dst_variance, kIs950 ? 1 : padded<float>(1), "variance"), sum * scale);
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_NORMS(unused, ...)                                                                                     \
    template <typename T, bool = false>                                                                              \
    void RmsNorm(                                                                                                    \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, __VA_ARGS__ T epsilon,    \
        const RmsNormTiling& tiling, OPGEN_SITE)                                                                     \
    {                                                                                                                \
        const auto from = emu::norm_source("RmsNorm", site, src, tiling), to = emu::shaped_like(from, dst);          \
        const auto scales = emu::reads(gamma, from.columns, "gamma");                                                \
        for (uint64_t row = 0; row < from.rows; ++row) {                                                             \
            double squares = 0;                                                                                      \
            for (uint64_t i = 0; i < from.columns; ++i) squares += double(from(row, i)) * from(row, i);              \
            const double root = std::sqrt(squares * tiling.reciprocalOfHLength + epsilon);                           \
            for (uint64_t i = 0; i < from.columns; ++i) to.set(row, i, from(row, i) / root * scales[i]);             \
        }                                                                                                            \
    }                                                                                                                \
    template <typename T, bool = false>                                                                              \
    void LayerNorm(                                                                                                  \
        const LocalTensor<T>& dst, const LocalTensor<T>& dst_mean, const LocalTensor<T>& dst_variance,               \
        const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta, __VA_ARGS__ T epsilon,   \
        const LayerNormTiling& tiling, OPGEN_SITE)                                                                   \
    {                                                                                                                \
        const auto from = emu::norm_source("LayerNorm", site, src, tiling);                                          \
        emu::layer_norm(                                                                                             \
            emu::shaped_like(from, dst), dst_mean, dst_variance, {gamma, beta, from.columns}, epsilon, from);        \
    }                                                                                                                \
    template <typename U, typename T, bool = false, const LayerNormConfig& kConfig = LNCFG_NORM>                     \
    void LayerNorm(                                                                                                  \
        const LocalTensor<T>& dst, const LocalTensor<float>& dst_mean, const LocalTensor<float>& dst_rstd,           \
        const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,           \
        __VA_ARGS__ const LayerNormPara& shape, const LayerNormSeparateTiling&, OPGEN_SITE)                          \
    {                                                                                                                \
        emu::enter_waiting("LayerNorm", site);                                                                       \
        const emu::Normalizer<T, U, kConfig> rows(dst, src, gamma, beta, shape);                                     \
        const auto means = emu::writes(dst_mean, shape.aLength, "mean"),                                             \
                   rstds = emu::writes(dst_rstd, shape.aLength, "rstd");                                             \
        for (uint64_t row = 0; row < shape.aLength; ++row) {                                                         \
            const emu::Moments found(shape.rLength, [&](uint64_t i) { return rows.from(row, i); });                  \
            rows.apply(row, found, epsilon);                                                                         \
            means.set(row, found.mean);                                                                              \
            rstds.set(row, kConfig.isOutputRstd || !emu::kIs950 ? found.rstd(epsilon) : found.variance);             \
        }                                                                                                            \
    }                                                                                                                \
    template <typename U, typename T, bool = false, const NormalizeConfig& kConfig = NLCFG_NORM>                     \
    void Normalize(                                                                                                  \
        const LocalTensor<T>& dst, const LocalTensor<float>& dst_rstd, const LocalTensor<float>& mean,               \
        const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,                  \
        const LocalTensor<U>& beta, __VA_ARGS__ float epsilon, const NormalizePara& shape, OPGEN_SITE)               \
    {                                                                                                                \
        static_assert(kConfig.reducePattern == ReducePattern::AR, "Normalize works only along rows");                \
        emu::enter_waiting("Normalize", site);                                                                       \
        const emu::Normalizer<T, U, kConfig> rows(dst, src, gamma, beta, shape);                                     \
        const auto means = emu::reads(mean, shape.aLength, "mean"),                                                  \
                   variances = emu::reads(variance, shape.aLength, "variance"),                                      \
                   rstds = emu::writes(dst_rstd, shape.aLength, "rstd");                                             \
        for (uint64_t row = 0; row < shape.aLength; ++row) {                                                         \
            const emu::Moments given{double(means[row]), double(variances[row])};                                    \
            rows.apply(row, given, epsilon);                                                                         \
            rstds.set(row, given.rstd(epsilon));                                                                     \
        }                                                                                                            \
    }                                                                                                                \
    template <typename T, bool kReusesSource = false, bool = false>                                                  \
    void DeepNorm(                                                                                                   \
        const LocalTensor<T>& dst, const LocalTensor<T>& dst_mean, const LocalTensor<T>& dst_variance,               \
        const LocalTensor<T>& src, const LocalTensor<T>& residual, const LocalTensor<T>& beta,                       \
        const LocalTensor<T>& gamma, __VA_ARGS__ T alpha, T epsilon, const DeepNormTiling& tiling, OPGEN_SITE)       \
    {                                                                                                                \
        const auto from = emu::norm_source("DeepNorm", site, src, tiling), to = emu::shaped_like(from, dst),         \
                   added = emu::shaped_like(from, residual, emu::Access::kRead);                                     \
        if (!kReusesSource) emu::check_apart(to.elements, from.elements);                                            \
        const auto sum = [&](uint64_t row, uint64_t i) { return double(alpha) * from(row, i) + added(row, i); };     \
        emu::layer_norm(to, dst_mean, dst_variance, {gamma, beta, from.columns}, epsilon, sum);                      \
    }                                                                                                                \
    template <typename T, bool = false>                                                                              \
    void LayerNormGrad(                                                                                              \
        const LocalTensor<T>& dst, const LocalTensor<T>& standardized, const LocalTensor<T>& gradient,               \
        const LocalTensor<T>& src, const LocalTensor<T>& variance, const LocalTensor<T>& mean,                       \
        const LocalTensor<T>& gamma, __VA_ARGS__ T epsilon, const LayerNormGradTiling& tiling,                       \
        const LayerNormGradShapeInfo& = {}, OPGEN_SITE)                                                              \
    {                                                                                                                \
        const auto from = emu::norm_source("LayerNormGrad", site, src, tiling);                                      \
        emu::layer_norm_gradient(                                                                                    \
            emu::shaped_like(from, dst), emu::shaped_like(from, standardized),                                       \
            emu::shaped_like(from, gradient, emu::Access::kRead), from, emu::reads(variance, from.rows, "variance"), \
            emu::reads(mean, from.rows, "mean"), emu::reads(gamma, from.columns, "gamma"), epsilon);                 \
    }                                                                                                                \
    template <typename T, bool = false>                                                                              \
    void LayerNormGradBeta(                                                                                          \
        const LocalTensor<T>& dst_gamma, const LocalTensor<T>& dst_beta, const LocalTensor<T>& standardized,         \
        const LocalTensor<T>& gradient, __VA_ARGS__ const LayerNormGradBetaTiling& tiling, OPGEN_SITE)               \
    {                                                                                                                \
        const auto from = emu::norm_source("LayerNormGradBeta", site, gradient, tiling),                             \
                   factors = emu::shaped_like(from, standardized, emu::Access::kRead);                               \
        const auto scales = emu::writes(dst_gamma, from.columns), shifts = emu::writes(dst_beta, from.columns);      \
        for (uint64_t i = 0; i < from.columns; ++i) {                                                                \
            double scale = 0, shift = 0;                                                                             \
            for (uint64_t row = 0; row < from.rows; ++row)                                                           \
                scale += double(from(row, i)) * factors(row, i), shift += from(row, i);                              \
            scales.set(i, scale), shifts.set(i, shift);                                                              \
        }                                                                                                            \
    }

// DeepNorm's third result is the variance, though CANN's documentation calls it `rstd`.
OPGEN_SCRATCH_OR_NOT(OPGEN_NORMS, )
#undef OPGEN_NORMS

// What these calls name a variance is a lane's sum of squared distances from its mean, until WelfordFinalize.
#define OPGEN_WELFORD(unused, ...)                                                                                    \
    template <typename T, typename U, bool = false, const WelfordUpdateConfig& kConfig = WFUPDATE_DEFAULT_CFG>        \
    void WelfordUpdate(                                                                                               \
        const LocalTensor<U>& dst_mean, const LocalTensor<U>& dst_squares, const LocalTensor<U>& src_mean,            \
        const LocalTensor<U>& src_squares, const LocalTensor<T>& src, __VA_ARGS__ const WelfordUpdateParam& step,     \
        OPGEN_SITE)                                                                                                   \
    {                                                                                                                 \
        OPGEN_REQUIRE_DTYPE(WelfordUpdate, (emu::is_normable<T> && std::is_same_v<U, float>));                        \
        emu::enter_composite("WelfordUpdate", site);                                                                  \
        const uint64_t lanes = kConfig.isInplace ? step.abLength : step.abComputeLength;                              \
        const auto from = emu::reads(src, step.abComputeLength);                                                      \
        const auto means = emu::reads(src_mean, lanes, "mean"), squares = emu::reads(src_squares, lanes, "variance"); \
        const auto new_means = emu::writes(dst_mean, lanes, "mean"),                                                  \
                   new_squares = emu::writes(dst_squares, lanes, "variance");                                         \
        for (uint64_t i = 0; i < lanes; ++i) {                                                                        \
            const float x = i < from.count ? float(from[i]) : 0, distance = x - means[i];                             \
            const float mean = i < from.count ? means[i] + distance * step.nRec : means[i];                           \
            new_squares.set(i, i < from.count ? squares[i] + distance * (x - mean) : squares[i]);                     \
            new_means.set(i, mean);                                                                                   \
        }                                                                                                             \
    }                                                                                                                 \
    template <bool = false, const WelfordFinalizeConfig& kConfig = WFFINALIZE_DEFAULT_CFG>                            \
    void WelfordFinalize(                                                                                             \
        const LocalTensor<float>& dst_mean, const LocalTensor<float>& dst_variance,                                   \
        const LocalTensor<float>& src_mean, const LocalTensor<float>& src_squares,                                    \
        __VA_ARGS__ const WelfordFinalizePara& lanes, OPGEN_SITE)                                                     \
    {                                                                                                                 \
        emu::enter_composite("WelfordFinalize", site);                                                                \
        const bool is_even = !lanes.tailCount || !lanes.tailCountLength;                                              \
        const auto updates = [&](uint64_t i) -> double {                                                              \
            return is_even ? lanes.rnLength : i < lanes.headCountLength ? lanes.headCount : lanes.tailCount;          \
        };                                                                                                            \
        const auto share = [&](uint64_t i) { return is_even ? lanes.abRec : updates(i) * lanes.rRec; };               \
        emu::join_moments<kConfig>(dst_mean, dst_variance, src_mean, src_squares, lanes, updates, share);             \
    }                                                                                                                 \
    template <bool = false, const WelfordFinalizeConfig& kConfig = WFFINALIZE_DEFAULT_CFG>                            \
    void WelfordFinalize(                                                                                             \
        const LocalTensor<float>& dst_mean, const LocalTensor<float>& dst_variance,                                   \
        const LocalTensor<float>& src_mean, const LocalTensor<float>& src_squares,                                    \
        const LocalTensor<int32_t>& src_counts, __VA_ARGS__ const WelfordFinalizePara& lanes, OPGEN_SITE)             \
    {                                                                                                                 \
        emu::enter_composite("WelfordFinalize", site);                                                                \
        const auto counts = emu::reads(src_counts, lanes.abLength, "counts");                                         \
        const auto updates = [&](uint64_t i) -> double { return counts[i]; };                                         \
        const auto share = [&](uint64_t i) { return updates(i) * lanes.rRec; };                                       \
        emu::join_moments<kConfig>(dst_mean, dst_variance, src_mean, src_squares, lanes, updates, share);             \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_WELFORD, )
#undef OPGEN_WELFORD

}  // namespace AscendC
