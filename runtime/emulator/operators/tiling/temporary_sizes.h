// How much temporary memory a high-level call asks for: what the host checks it for, or else the same little.

#pragma once

#include <tuple>

#include "calls/temporaries.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/shape.h"

namespace opgen::host {

constexpr uint32_t kTemporaryBytes = 256;

// The calls that have a known size give their dtype's size as the first number among their arguments.
template <class... Arguments>
uint32_t temporary_bytes(std::string_view call, const Arguments&... arguments)
{
    uint32_t element_bytes = 0;
    const auto note = [&](const auto& argument) {
        if constexpr (std::is_integral_v<std::decay_t<decltype(argument)>>) {
            if (!element_bytes) element_bytes = argument;
        }
    };
    (note(arguments), ...);
    const uint32_t least = least_temporary_bytes(call, element_bytes);
    return least ? least : kTemporaryBytes;
}

// The answers are the last two arguments.
template <class... Arguments>
bool answer(uint32_t first, uint32_t second, Arguments&... arguments)
{
    std::get<sizeof...(arguments) - 2>(std::tie(arguments...)) = first;
    std::get<sizeof...(arguments) - 1>(std::tie(arguments...)) = second;
    return true;
}

}  // namespace opgen::host

// The most and the least bytes, or else the number of live tiles and the bytes beyond those.
#define OPGEN_SIZES(call)                                                                                    \
    template <class... Arguments>                                                                            \
    bool Get##call##MaxMinTmpSize(Arguments&&... arguments)                                                  \
    {                                                                                                        \
        const uint32_t bytes = opgen::host::temporary_bytes(#call, arguments...);                            \
        return opgen::host::answer(bytes, bytes, arguments...);                                              \
    }                                                                                                        \
    template <class... Arguments>                                                                            \
    void Get##call##TmpBufferFactorSize(Arguments&&... arguments)                                            \
    {                                                                                                        \
        opgen::host::answer(                                                                                 \
            opgen::host::temporary_bytes(#call, arguments...) / opgen::host::kRepeatBytes, 0, arguments...); \
    }

#define OPGEN_SIZE(name)                     \
    template <class... Arguments>            \
    uint32_t name(const Arguments&...)       \
    {                                        \
        return opgen::host::kTemporaryBytes; \
    }
#define OPGEN_RETURNED_SIZES(call) OPGEN_SIZE(Get##call##MaxTmpSize) OPGEN_SIZE(Get##call##MinTmpSize)

namespace AscendC {

// clang-format off
OPGEN_SIZES(Acos) OPGEN_SIZES(Acosh) OPGEN_SIZES(Asin) OPGEN_SIZES(Asinh) OPGEN_SIZES(Atan) OPGEN_SIZES(Atanh)
OPGEN_SIZES(Cos) OPGEN_SIZES(Cosh) OPGEN_SIZES(Sin) OPGEN_SIZES(Sinh) OPGEN_SIZES(Tan) OPGEN_SIZES(Tanh)
OPGEN_SIZES(Exp) OPGEN_SIZES(Log) OPGEN_SIZES(Log2) OPGEN_SIZES(Log10) OPGEN_SIZES(Power) OPGEN_SIZES(Hypot)
OPGEN_SIZES(Erf) OPGEN_SIZES(Erfc) OPGEN_SIZES(Digamma) OPGEN_SIZES(Lgamma) OPGEN_SIZES(Axpy) OPGEN_SIZES(Xor)
OPGEN_SIZES(Ceil) OPGEN_SIZES(Floor) OPGEN_SIZES(Round) OPGEN_SIZES(Trunc) OPGEN_SIZES(Frac) OPGEN_SIZES(Fmod)
OPGEN_SIZES(Sign) OPGEN_SIZES(Clamp) OPGEN_SIZES(Sigmoid) OPGEN_SIZES(Gelu) OPGEN_SIZES(GeGLU) OPGEN_SIZES(ReGlu)
OPGEN_SIZES(AscendQuant) OPGEN_SIZES(AscendDequant) OPGEN_SIZES(AscendAntiQuant) OPGEN_SIZES(DropOut)
OPGEN_SIZES(BroadCast) OPGEN_SIZES(Pad) OPGEN_SIZES(UnPad) OPGEN_SIZES(CumSum) OPGEN_SIZES(Sum) OPGEN_SIZES(Mean)
OPGEN_SIZES(Select) OPGEN_SIZES(SelectWithBytesMask) OPGEN_SIZES(LayerNorm)

OPGEN_RETURNED_SIZES(SoftMax) OPGEN_RETURNED_SIZES(LogSoftMax) OPGEN_RETURNED_SIZES(SoftMaxGrad)
OPGEN_RETURNED_SIZES(SoftMaxFlashV2) OPGEN_RETURNED_SIZES(Gelu) OPGEN_RETURNED_SIZES(DropOut)
OPGEN_RETURNED_SIZES(Select) OPGEN_RETURNED_SIZES(SelectWithBytesMask) OPGEN_RETURNED_SIZES(AscendAntiQuant)
    // clang-format on

    inline bool GetRmsNormMaxMinTmpSize(const TensorShape&, uint32_t, uint32_t& most, uint32_t& least, bool = false)
{
    most = least = opgen::host::kTemporaryBytes;
    return true;
}

inline void GetSwiGLUMaxMinTmpSize(const TensorShape&, uint32_t, uint32_t& most, uint32_t& least, bool)
{
    most = least = opgen::host::kTemporaryBytes;
}

// A sorted element is its score and its index, in eight bytes.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t count, uint32_t) { return 8 * count; }
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) { return 0; }

}  // namespace AscendC

#undef OPGEN_RETURNED_SIZES
#undef OPGEN_SIZE
#undef OPGEN_SIZES
