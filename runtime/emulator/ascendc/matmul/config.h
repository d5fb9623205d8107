// The template arguments of a Matmul: what its matrices are, and its configuration.
#pragma once

#include "../kernel_tiling/kernel_tiling.h"
#include "../machine/core.h"
#include "../machine/numbers.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255
};

// Kernels fill these by position, so the fields are in CANN's order. Most only tune how a device moves its data.
struct MatmulConfig {
    bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, stepM = 0, stepN = 0;
    uint32_t baseMN = 0, singleCoreMN = 0;
    bool enUnitFlag = true, isPerTensor = false, hasAntiQuantOffset = false, doIBShareNorm = false;
    bool doSpecialMDL = false, enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse = false, enableL1CacheUB = false, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 64 << 10;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false;
};

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;

    constexpr void opgen_apply(MatmulConfig& to) const
    {
        to.singleCoreM = singleCoreM, to.singleCoreN = singleCoreN, to.singleCoreK = singleCoreK;
        to.basicM = basicM, to.basicN = basicN, to.basicK = basicK;
    }
};

struct MatmulQuantParams {
    bool isPerTensor = false, hasAntiQuantOffset = false;

    constexpr void opgen_apply(MatmulConfig& to) const
    {
        to.isPerTensor = isPerTensor, to.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};

struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::NONE;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;

    constexpr void opgen_apply(MatmulConfig& to) const
    {
        to.isNBatch = isNBatch, to.batchMode = batchMode, to.isBiasBatch = isBiasBatch, to.bmmOutMode = bmmOutMode;
    }
};

struct MatmulFuncParams {
    bool intrinsicsCheck = false, enVecND2NZ = false, enableDoubleCache = false, enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::ORDER_M;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true, enableUBReuse = false, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
    bool enableRelu = false;

    constexpr void opgen_apply(MatmulConfig& to) const
    {
        to.intrinsicsCheck = intrinsicsCheck, to.enVecND2NZ = enVecND2NZ, to.enableDoubleCache = enableDoubleCache;
        to.enableL1CacheUB = enableL1CacheUB, to.doMTE2Preload = doMTE2Preload, to.iterateOrder = iterateOrder;
        to.scheduleType = scheduleType, to.enableReuse = enableReuse, to.enableUBReuse = enableUBReuse;
        to.isPartialOutput = isPartialOutput, to.isA2B2Shared = isA2B2Shared, to.enableRelu = enableRelu;
        to.isEnableChannelSplit = isEnableChannelSplit, to.enableKdimReorderLoad = enableKdimReorderLoad;
        to.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    }
};

struct MatmulBiasParams {
    bool enableSetBias = true;

    constexpr void opgen_apply(MatmulConfig& to) const { to.enableSetBias = enableSetBias; }
};

constexpr MatmulConfig GetNormalConfig(
    bool has_long_rows = false,
    bool loops_batches = false,
    bool converts_in_ub = false,
    BatchMode batches = BatchMode::BATCH_LESS_THAN_L1,
    bool passes_data = true,
    IterateOrder order = IterateOrder::UNDEF,
    ScheduleType schedule = ScheduleType::INNER_PRODUCT,
    bool has_unit_flag = true,
    bool has_two_masters = false,
    BatchOutMode batches_out = SINGLE_BATCH)
{
    MatmulConfig made;
    made.doNorm = made.enableUBReuse = true;
    made.intrinsicsCheck = has_long_rows, made.isNBatch = loops_batches, made.enVecND2NZ = converts_in_ub;
    made.batchMode = batches, made.enableReuse = passes_data, made.iterateOrder = order, made.scheduleType = schedule;
    made.enUnitFlag = has_unit_flag, made.enableMixDualMaster = has_two_masters, made.bmmOutMode = batches_out;
    return made;
}

constexpr MatmulConfig GetMDLConfig(
    bool has_long_rows = false,
    bool loops_batches = false,
    uint32_t preload = 0,
    bool converts_in_ub = false,
    bool is_per_tensor = false,
    bool has_offset = false,
    bool has_unit_flag = false,
    bool passes_data = true,
    bool reuses_ub = true,
    bool caches_ub = false,
    bool has_two_masters = false,
    bool staggers_k = false,
    bool spreads_l1 = false)
{
    MatmulConfig made = GetNormalConfig(has_long_rows, loops_batches, converts_in_ub, BatchMode::NONE, passes_data);
    made.doNorm = false, made.doMultiDataLoad = true, made.doMTE2Preload = preload;
    made.isPerTensor = is_per_tensor, made.hasAntiQuantOffset = has_offset, made.enUnitFlag = has_unit_flag;
    made.enableUBReuse = reuses_ub, made.enableL1CacheUB = caches_ub, made.enableMixDualMaster = has_two_masters;
    made.enableKdimReorderLoad = staggers_k, made.enableL1BankConflictOptimise = spreads_l1;
    return made;
}

// It takes the first six arguments of GetMDLConfig.
template <typename... Arguments>
constexpr MatmulConfig GetSpecialMDLConfig(Arguments... arguments)
{
    MatmulConfig made = GetMDLConfig(arguments...);
    made.doMultiDataLoad = false, made.doSpecialMDL = true;
    return made;
}

constexpr MatmulConfig GetBasicConfig(
    uint32_t m,
    uint32_t n,
    uint32_t k,
    bool has_long_rows = false,
    bool loops_batches = false,
    BatchMode batches = BatchMode::BATCH_LESS_THAN_L1)
{
    MatmulConfig made = GetNormalConfig(has_long_rows, loops_batches, false, batches);
    made.doNorm = made.enUnitFlag = false, made.doBasicBlock = true;
    made.basicM = m, made.basicN = n, made.basicK = k;
    return made;
}

constexpr MatmulConfig GetIBShareNormConfig(
    bool has_long_rows = false,
    bool loops_batches = false,
    bool converts_in_ub = false,
    BatchMode batches = BatchMode::BATCH_LESS_THAN_L1,
    bool caches_two = false,
    bool has_unit_flag = true)
{
    MatmulConfig made = GetNormalConfig(has_long_rows, loops_batches, converts_in_ub, batches);
    made.doNorm = false, made.doIBShareNorm = true, made.enableDoubleCache = caches_two,
    made.enUnitFlag = has_unit_flag;
    return made;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig(), MM_CFG_BB = GetBasicConfig(128, 128, 128);

template <MatmulConfigMode kMode, typename... Groups>
constexpr MatmulConfig GetMMConfig(const Groups&... groups)
{
    constexpr MatmulConfig kStarts[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig made = kStarts[int(kMode)];
    (groups.opgen_apply(made), ...);
    return made;
}

// A field that stays at -1 comes from the tiling that the kernel is given.
struct MatmulApiStaticTiling {
#define OPGEN_FIELD(name) int32_t name = -1;
    OPGEN_CUBE_TILING_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
    MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

template <typename>
class LocalTensor;

template <
    TPosition kPosition,
    CubeFormat kFormat,
    typename Element,
    bool kMayTranspose = false,
    LayoutMode kLayout = LayoutMode::NONE,
    bool kIsShared = false,
    TPosition kSource = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = kPosition, srcPos = kSource;
    static constexpr CubeFormat format = kFormat;
    static constexpr LayoutMode layout = kLayout;
    static constexpr bool isTrans = kMayTranspose, ibShare = kIsShared;
};

template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<opgen::host::kBits<T> <= 8, int32_t, float>;
};

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

// Like the host's other tilings, it holds one tile of each operand in L1 while it loads the next.
template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t /*l1_bytes*/ = 0)
{
    MatmulApiStaticTiling t;
    t.cfg = config;
    if (!config.basicM || !config.basicN || !config.basicK) return t;
    t.baseM = config.basicM, t.baseN = config.basicN, t.baseK = config.basicK, t.isBias = config.enableSetBias;
    const int32_t a_bytes = t.baseM * t.baseK * opgen::host::kBits<typename A::T> / 8;
    const int32_t b_bytes = t.baseN * t.baseK * opgen::host::kBits<typename B::T> / 8;
    t.dbL0A = a_bytes <= 32 << 10 ? 2 : 1, t.dbL0B = b_bytes <= 32 << 10 ? 2 : 1;
    if (!config.singleCoreM || !config.singleCoreN || !config.singleCoreK) return t;
    t.M = t.singleCoreM = config.singleCoreM, t.N = t.singleCoreN = config.singleCoreN;
    t.Ka = t.Kb = t.singleCoreK = config.singleCoreK;
    t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0C = 1, t.depthA1 = t.depthB1 = 2;
    t.iterateOrder = t.transLength = t.shareMode = t.shareUbSize = 0;
    t.shareL1Size = 2 * (a_bytes + b_bytes), t.shareL0CSize = t.baseM * t.baseN * 4;
    return t;
}

// A kernel's own copies of a tile: out of L0C, and of each operand into L1.
using MatmulCopyOut = void (*)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t);
using MatmulCopyIn = void (*)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t);

template <MatmulCopyOut kCopyOut = nullptr, MatmulCopyIn kCopyA = nullptr, MatmulCopyIn kCopyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr MatmulCopyOut DataCopyOutPtr = kCopyOut;
    static constexpr MatmulCopyIn CopyA1Ptr = kCopyA, CopyB1Ptr = kCopyB;
};

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;

namespace Detail {

// Each says whether it leaves out the tiles below the diagonal (-1), those above (1), or none.
#define OPGEN_POLICY(name, side)                    \
    template <const auto&, typename...>             \
    struct name {                                   \
        static constexpr int opgen_left_out = side; \
    };
OPGEN_POLICY(MatmulPolicy, 0)
OPGEN_POLICY(NBuffer33MatmulPolicy, 0)
OPGEN_POLICY(TrianUpperMatmulPolicy, -1)
OPGEN_POLICY(TrianLowerMatmulPolicy, 1)
#undef OPGEN_POLICY

}  // namespace Detail
}  // namespace Impl
}  // namespace AscendC
