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

// clang-format off
#define OPGEN_CUBE_TILING_FIELDS(X) \
    X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) X(baseM) X(baseN) X(baseK) \
    X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength) X(iterateOrder) X(shareMode) X(shareL1Size) \
    X(shareL0CSize) X(shareUbSize) X(batchM) X(batchN) X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb) \
    X(depthAL1CacheUB) X(depthBL1CacheUB) X(dbL0A) X(dbL0B) X(dbL0C) X(ALayoutInfoB) X(ALayoutInfoS) X(ALayoutInfoN) \
    X(ALayoutInfoG) X(ALayoutInfoD) X(BLayoutInfoB) X(BLayoutInfoS) X(BLayoutInfoN) X(BLayoutInfoG) X(BLayoutInfoD) \
    X(CLayoutInfoB) X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG) X(CLayoutInfoS2) X(BatchNum) X(mxTypePara)
// clang-format on

// Unless its dtype has 16 bits, an operand needs wider tiles if its rows do not run along K. The host's tiling leaves
// these marks in mxTypePara, which only a 950 reads, where CANN's would be free to pick the narrower ones.
constexpr int32_t kMayBeNarrowForA = 1, kMayBeNarrowForB = 2;

// In CANN, tiling functions have a twin of this with the methods. One type for both keeps the bare name unambiguous.
struct TCubeTiling {
#define OPGEN_FIELD(name)                            \
    int32_t name = 0;                                \
    void set_##name(int32_t value) { name = value; } \
    int32_t get_##name() const { return name; }
    OPGEN_CUBE_TILING_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD

    uint64_t GetDataSize() const { return sizeof *this; }
    void SaveToBuffer(void* buffer, uint64_t capacity) const
    {
        __builtin_memcpy(buffer, this, capacity < sizeof *this ? capacity : sizeof *this);
    }
};

}  // namespace AscendC::tiling

using AscendC::tiling::ConfusionTransposeTiling;
using AscendC::tiling::DeepNormTiling, AscendC::tiling::LayerNormSeparateTiling, AscendC::tiling::LayerNormGradTiling;
using AscendC::tiling::LayerNormGradBetaTiling, AscendC::tiling::PadTiling, AscendC::tiling::UnPadTiling;
using AscendC::tiling::LayerNormTiling, AscendC::tiling::LogSoftMaxTiling, AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling, AscendC::tiling::TCubeTiling, AscendC::tiling::TopkTiling;
