// To and from small integers, with one scale for the tensor, or one for each column.
#pragma once

#include "rows.h"

namespace opgen::host {

// A scale or an offset: one number, or the first `count` of a tensor over and over.
template <typename T>
auto cycled(const LocalTensor<T>& tensor, int64_t count, const char* role)
{
    const Array<T> numbers = reads(tensor, count_or(count, tensor.GetSize()), role);
    if (numbers.count == 0) fault("is given no {}", role);
    return [=](uint64_t index) -> double {
        // In 64 bits, a scale is the float in the low half.
        if constexpr (sizeof(T) == 8) return load<float>(numbers.data + index % numbers.count * 8);
        return numbers[index % numbers.count];
    };
}

inline auto cycled(double number, int64_t, const char*)
{
    return [=](uint64_t) { return number; };
}

// The device rounds to half at each step, which decides the cases near a tie.
template <typename T, typename Scale, typename Offset>
void quantize(
    Site site,
    const LocalTensor<int8_t>& dst,
    const LocalTensor<T>& src,
    const Scale& scale,
    int64_t scales,
    const Offset& offset,
    int64_t offsets,
    int64_t count)
{
    OPGEN_REQUIRE_DTYPE(AscendQuant, is_real<T>);
    const auto from = reads(src, counted<T>("AscendQuant", site, count_or(count, src.GetSize())).count);
    const auto to = writes(dst, from.count);
    barrier(PIPE_V);
    const auto scale_of = cycled(scale, scales, "scale");
    const auto offset_of = cycled(offset, offsets, "offset");
    for (uint64_t i = 0; i < to.count; ++i) {
        const half scaled = double(half(from[i])) * half(scale_of(i));
        to.set(i, convert_number<int8_t>(half(double(scaled) + half(offset_of(i))), RoundMode::CAST_RINT));
    }
}

}  // namespace opgen::host

namespace AscendC {

// Counts that are known when the kernel is compiled. The call is given the same ones.
struct AscendQuantConfig {
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

// `m` rows of `n`, of which `calCount` count.
struct DequantParams {
    uint32_t m, n, calCount;
};

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

#define OPGEN_QUANTIZE(...)                                                                                  \
    template <typename T, bool = false, const AscendQuantConfig & ...>                                       \
    void AscendQuant(                                                                                        \
        const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, __VA_ARGS__, int64_t count = emu::kWhole, \
        OPGEN_SITE)

#define OPGEN_QUANTIZERS(unused, ...)                                                                        \
    OPGEN_QUANTIZE(__VA_ARGS__ float scale, float offset)                                                    \
    {                                                                                                        \
        emu::quantize(site, dst, src, scale, 1, offset, 1, count);                                           \
    }                                                                                                        \
    OPGEN_QUANTIZE(__VA_ARGS__ const LocalTensor<T>& scale, T offset, int64_t scales = emu::kWhole)          \
    {                                                                                                        \
        emu::quantize(site, dst, src, scale, scales, offset, 1, count);                                      \
    }                                                                                                        \
    OPGEN_QUANTIZE(                                                                                          \
        __VA_ARGS__ const LocalTensor<T>& scale, const LocalTensor<T>& offset, int64_t scales = emu::kWhole, \
        int64_t offsets = emu::kWhole)                                                                       \
    {                                                                                                        \
        emu::quantize(site, dst, src, scale, scales, offset, offsets, count);                                \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_QUANTIZERS, )
#undef OPGEN_QUANTIZERS
#undef OPGEN_QUANTIZE

#define OPGEN_DEQUANTIZE(Scale, ...)                                                                \
    template <typename T, typename S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>     \
    std::enable_if_t<std::is_convertible_v<S, double>> AscendDequant(                               \
        const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const Scale& scale,             \
        __VA_ARGS__ DequantParams shape, OPGEN_SITE)                                                \
    {                                                                                               \
        emu::enter_composite("AscendDequant", site);                                                \
        const uint32_t width = shape.calCount;                                                      \
        if (kMode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 && width &&               \
            width == emu::padded<T>(width) && shape.n % width == 0)                                 \
            shape = {shape.n / width, width, width};                                                \
        const emu::Matrix<int32_t> from(src, emu::Access::kRead, shape.m, width, shape.n);          \
        const emu::Matrix<T> to(dst, emu::Access::kWrite, shape.m, width, emu::padded<T>(shape.n)); \
        emu::check_apart(to.elements, from.elements);                                               \
        const auto scale_of = emu::cycled(scale, width, "scale");                                   \
        for (uint64_t i = 0; i < to.rows * width; ++i)                                              \
            to.set(i / width, i % width, from(i / width, i % width) * scale_of(i % width));         \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_DEQUANTIZE, LocalTensor<S>)
OPGEN_SCRATCH_OR_NOT(OPGEN_DEQUANTIZE, S)
#undef OPGEN_DEQUANTIZE

#define OPGEN_DEQUANTIZE(name, ...)                                                                           \
    template <typename T, typename S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>               \
    void name(                                                                                                \
        const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<S>& scale,              \
        __VA_ARGS__ int64_t count = emu::kWhole, OPGEN_SITE)                                                  \
    {                                                                                                         \
        name<T, S, kMode>(                                                                                    \
            dst, src, scale,                                                                                  \
            DequantParams{1, src.GetSize(), count == emu::kWhole ? scale.GetSize() : uint32_t(count)}, site); \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_DEQUANTIZE, AscendDequant)
#undef OPGEN_DEQUANTIZE

// The source has `k` rows, or `k` columns if it is transposed. Groups along that axis share a scale and an offset.
#define OPGEN_ANTIQUANTIZE(Numbers, ...)                                                                      \
    template <typename From, typename T, bool kIsTransposed>                                                  \
    void AscendAntiQuant(                                                                                     \
        const LocalTensor<T>& dst, const LocalTensor<From>& src, const Numbers& offset, const Numbers& scale, \
        __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& = {}, OPGEN_SITE)                                   \
    {                                                                                                         \
        const auto from = emu::reads(src, emu::counted<T>("AscendAntiQuant", site, src.GetSize()).count);     \
        const auto to = emu::writes(dst, from.count);                                                         \
        emu::check_apart(to, from), emu::barrier(PIPE_V);                                                     \
        if (k == 0 || from.count < k) emu::fault("is given a k of {} for {} elements", k, from.count);        \
        const auto offset_of = emu::cycled(offset, emu::kWhole, "offset"),                                    \
                   scale_of = emu::cycled(scale, emu::kWhole, "scale");                                       \
        uint64_t n = from.count / k, groups = 1;                                                              \
        if constexpr (!std::is_same_v<Numbers, T>) groups = emu::larger<uint64_t>(scale.GetSize() / n, 1);    \
        for (uint64_t i = 0; i < to.count; ++i) {                                                             \
            const uint64_t place =                                                                            \
                kIsTransposed ? i / k * groups + i % k * groups / k : i / n * groups / k * n + i % n;         \
            to.set(i, T(from[i] + offset_of(place)) * scale_of(place));                                       \
        }                                                                                                     \
    }

OPGEN_SCRATCH_OR_NOT(OPGEN_ANTIQUANTIZE, LocalTensor<T>)
OPGEN_SCRATCH_OR_NOT(OPGEN_ANTIQUANTIZE, T)
#undef OPGEN_ANTIQUANTIZE

}  // namespace AscendC
