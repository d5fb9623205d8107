// CANN's help for tiling functions. The host splits no high-level call's work, so a tiling gets only its sizes.

#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/temporary_sizes.h"

namespace optiling {

using ::LayerNormTiling, ::LogSoftMaxTiling, ::PadTiling, ::RmsNormTiling, ::SoftMaxTiling, ::UnPadTiling;

}  // namespace optiling

namespace AscendC {

inline void SoftMaxTilingFunc(const TensorShape& shape, uint32_t, uint32_t, SoftMaxTiling& tiling)
{
    tiling.srcSize = shape.GetShapeSize();
    tiling.srcK = shape.GetDim(shape.GetDimNum() - 1);
    tiling.srcM = tiling.srcK ? tiling.srcSize / tiling.srcK : 0;
}

inline void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t item, uint32_t room, LogSoftMaxTiling& tiling)
{
    SoftMaxTilingFunc(shape, item, room, tiling);
}

inline void SoftMaxGradTilingFunc(
    const TensorShape& shape, uint32_t item, uint32_t room, SoftMaxTiling& tiling, bool = false)
{
    SoftMaxTilingFunc(shape, item, room, tiling);
}

inline void SoftMaxFlashV2TilingFunc(
    const TensorShape& shape,
    uint32_t item,
    uint32_t,
    uint32_t room,
    SoftMaxTiling& tiling,
    bool,
    bool = false,
    bool = false)
{
    SoftMaxTilingFunc(shape, item, room, tiling);
}

inline void PadTilingFunc(const TensorShape& padded, const TensorShape& original, uint32_t, uint32_t, PadTiling& tiling)
{
    tiling.srcHeight = padded.GetDim(0), tiling.srcWidth = padded.GetDim(1), tiling.srcOriWidth = original.GetDim(1);
}

inline void UnPadTilingFunc(const TensorShape& shape, uint32_t, uint32_t, UnPadTiling& tiling)
{
    tiling.srcHeight = shape.GetDim(0), tiling.srcWidth = shape.GetDim(1);
}

// The shapes are [B, S, H], with H padded and as it was.
inline bool GetRmsNormTilingInfo(
    const TensorShape& padded, const TensorShape& original, uint32_t, uint32_t, RmsNormTiling& tiling, bool = false)
{
    tiling.bLength = padded.GetDim(0), tiling.sLength = padded.GetDim(1), tiling.hLength = padded.GetDim(2);
    tiling.originalHLength = original.GetDim(2);
    tiling.reciprocalOfHLength = 1.0f / tiling.originalHLength;
    return true;
}

// The shape is [B, S, padded H, H].
inline void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t, uint32_t, bool, LayerNormTiling& tiling)
{
    tiling.bLength = shape.GetDim(0), tiling.sLength = shape.GetDim(1), tiling.hLength = shape.GetDim(2);
    tiling.originalHLength = shape.GetDim(3);
}

}  // namespace AscendC
