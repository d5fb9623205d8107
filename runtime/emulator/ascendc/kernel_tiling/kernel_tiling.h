// The parts of tiling data that belong to high-level calls. Each has CANN's size, so that what follows it in a
// struct stays in its place; `unused` stands for fields that only split the work on a device.
#pragma once

#include <cstdint>

namespace AscendC::tiling {

struct SoftMaxTiling {
    uint32_t srcM = 0, srcK = 0, srcSize = 0, outMaxM = 0, outMaxK = 0, outMaxSize = 0, splitM = 0, splitK = 0;
    uint32_t splitSize = 0, reduceM = 0, reduceK = 0, reduceSize = 0, rangeM = 0, tailM = 0, tailSplitSize = 0;
    uint32_t tailReduceSize = 0;
};

struct LogSoftMaxTiling : SoftMaxTiling {};

struct RmsNormTiling {
    uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0;
    float reciprocalOfHLength = 0;
    uint32_t mainBshLength = 0, mainBsLength = 0, mainBsLengthAlign = 0, loopRound = 0, inputTailPos = 0;
    uint32_t tailBshLength = 0, tailBsLength = 0;
};

struct LayerNormTiling {
    uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, inputXSize = 0, meanVarSize = 0;
    uint32_t unused[19] = {};
    float lastDimValueBack = 0;
};

struct DeepNormTiling : LayerNormTiling {};

struct LayerNormSeparateTiling {
    uint32_t aLength = 0, rLength = 0, unused[24] = {};
};

struct LayerNormGradTiling {
    uint32_t stackBufferSize = 0, bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, unused[25] = {};
};

struct LayerNormGradBetaTiling {
    uint32_t stackBufferSize = 0, bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, unused[15] = {};
};

struct PadTiling {
    uint32_t srcHeight = 0, srcWidth = 0, srcOriWidth = 0, unused[23] = {};
};

struct UnPadTiling {
    uint32_t srcHeight = 0, srcWidth = 0, unused[6] = {};
};

struct ConfusionTransposeTiling {
    uint32_t param0 = 0, param1 = 0, param2 = 0, param3 = 0, param4 = 0, param5 = 0, param6 = 0, param7 = 0, param8 = 0;
    uint32_t param9 = 0, param10 = 0, param11 = 0, param12 = 0, param13 = 0, param14 = 0, param15 = 0, param16 = 0;
    uint32_t param17 = 0;
};

struct TopkTiling {
    int32_t tmpLocalSize = 0, unused[27] = {};
};

// Operators that have a cube kernel too keep one in the tiling that their kernels share.
struct TCubeTiling {
    int32_t usedCoreNum = 0, M = 0, N = 0, Ka = 0, Kb = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    int32_t baseM = 0, baseN = 0, baseK = 0, unused[39] = {};
};

}  // namespace AscendC::tiling

using AscendC::tiling::ConfusionTransposeTiling;
using AscendC::tiling::DeepNormTiling, AscendC::tiling::LayerNormSeparateTiling, AscendC::tiling::LayerNormGradTiling;
using AscendC::tiling::LayerNormGradBetaTiling, AscendC::tiling::PadTiling, AscendC::tiling::UnPadTiling;
using AscendC::tiling::LayerNormTiling, AscendC::tiling::LogSoftMaxTiling, AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling, AscendC::tiling::TCubeTiling, AscendC::tiling::TopkTiling;
