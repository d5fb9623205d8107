// CANN's classes that fill a TCubeTiling. As there, a call gives 0, or -1 if it fails.
#pragma once

#include <numeric>

#include "kernel_tiling/kernel_tiling.h"
#include "tiling/matmul_plan.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
using ::TCubeTiling;
}

namespace matmul_tiling {

// Tiling functions cast a ge::DataType to this.
enum class DataType : int32_t {
    DT_FLOAT,
    DT_FLOAT16,
    DT_INT8,
    DT_INT32,
    DT_UINT8,
    DT_INT16 = 6,
    DT_UINT16,
    DT_UINT32,
    DT_INT64,
    DT_UINT64,
    DT_DOUBLE,
    DT_BOOL,
    DT_BF16 = 27,
    DT_UNDEFINED,
    DT_INT4,
    DT_BFLOAT16 = 33,
    DT_HIFLOAT8,
    DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E5M2,
    DT_MAX = 40
};
enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    TSCM
};
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32 };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(
        int32_t type = 1,
        bool caches_ub = false,
        ScheduleType schedule = ScheduleType::INNER_PRODUCT,
        MatrixTraverse order = MatrixTraverse::NOSET,
        bool converts_in_ub = false)
        : mmConfigType(type),
          enableL1CacheUB(caches_ub),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(converts_in_ub)
    {
    }

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo& chip)
    {
        room_.l1 = chip.l1Size, room_.l0a = chip.l0ASize, room_.l0b = chip.l0BSize;
        room_.l0c = chip.l0CSize, room_.ub = chip.ubSize;
    }

    int32_t SetAType(TPosition position, CubeFormat, DataType dtype, bool is_transposed = false)
    {
        is_a_in_l1_ = position == TPosition::TSCM;
        operand_bits_ = bits_of(dtype), is_a_transposed_ = is_transposed;
        return 0;
    }

    int32_t SetBType(TPosition position, CubeFormat, DataType, bool is_transposed = false)
    {
        is_b_in_l1_ = position == TPosition::TSCM, is_b_transposed_ = is_transposed;
        return 0;
    }

    int32_t SetCType(TPosition position, CubeFormat, DataType dtype)
    {
        result_bits_ = bits_of(dtype);
        is_result_local_ = TPosition::VECIN <= position && position <= TPosition::VECCALC;
        return 0;
    }

    int32_t SetBiasType(TPosition, CubeFormat, DataType dtype) { return bias_bits_ = bits_of(dtype), 0; }
    int32_t EnableBias(bool has_bias = false) { return tiling_.isBias = has_bias, 0; }
    int32_t SetBias(bool has_bias = false) { return EnableBias(has_bias); }
    int32_t SetSparse(bool is_sparse = false) { return is_sparse_ = is_sparse, 0; }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return shape_ = {m, n, k}, 0; }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) { return original_ = {m, n, ka, kb}, 0; }

#define OPGEN_LAYOUT(X, rows, columns)                                                      \
    int32_t Set##X##Layout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)           \
    {                                                                                       \
        if (std::min({b, s, n, g, d}) <= 0) return -1;                                      \
        tiling_.X##LayoutInfoB = b, tiling_.X##LayoutInfoN = n, tiling_.X##LayoutInfoG = g; \
        return tiling_.X##LayoutInfo##rows = s, tiling_.X##LayoutInfo##columns = d, 0;      \
    }
    OPGEN_LAYOUT(A, S, D)
    OPGEN_LAYOUT(B, S, D)
    OPGEN_LAYOUT(C, S1, S2)
#undef OPGEN_LAYOUT

    int32_t SetBatchInfoForNormal(int32_t of_a, int32_t of_b, int32_t m, int32_t n, int32_t k)
    {
        return SetALayout(of_a, m, 1, 1, k) | SetBLayout(of_b, n, 1, 1, k) |
               SetCLayout(std::max(of_a, of_b), m, 1, 1, n);
    }

    int32_t SetBatchNum(int32_t batch) { return batch > 0 ? tiling_.BatchNum = batch, 0 : -1; }

    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1)
    {
        const Sizes sizes{m, n, k}, units{16, 16, block_elements()};
        for (size_t axis = 0; axis < sizes.size(); ++axis) {
            if (sizes[axis] == -1) continue;
            if (sizes[axis] <= 0 || sizes[axis] % units[axis]) return -1;
            tile_.least[axis] = tile_.most[axis] = sizes[axis];
        }
        return 0;
    }

    int32_t SetSplitRange(
        int32_t m = -1,
        int32_t n = -1,
        int32_t k = -1,
        int32_t least_m = -1,
        int32_t least_n = -1,
        int32_t least_k = -1)
    {
        return take_given(tile_.most, {m, n, k}), take_given(tile_.least, {least_m, least_n, least_k}), 0;
    }

    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias_table = -1)
    {
        const std::pair<int64_t&, int32_t> limits[] = {
            {room_.l1, l1}, {room_.l0c, l0c}, {room_.ub, ub}, {room_.bias_table, bias_table}};
        for (const auto& [room, limit] : limits) {
            if (limit < -1 || limit > room) return -1;
        }
        for (const auto& [room, limit] : limits) room = limit == -1 ? room : limit;
        return 0;
    }

    int32_t SetTraverse(MatrixTraverse order) { return config_.traverse = order, 0; }
    void SetMatmulConfigParams(const MatmulConfigParams& config) { config_ = config; }
    template <typename... Fields>
    void SetMatmulConfigParams(int32_t type = 1, Fields... others)
    {
        config_ = {type, others...};
    }

    // These change nothing in the cuts that the host makes.
    int32_t SetDequantType(DequantType) { return 0; }
    int32_t SetMadType(MatrixMadType) { return 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }

    int64_t GetTiling(TCubeTiling& tiling)
    {
        if (!compute()) return -1;
        tiling = tiling_;
        return 0;
    }

    int32_t GetBaseM() const { return tiling_.baseM; }
    int32_t GetBaseN() const { return tiling_.baseN; }
    int32_t GetBaseK() const { return tiling_.baseK; }

protected:
    using Sizes = opgen::host::matmul_plan::Sizes;

    static void take_given(Sizes& sizes, const Sizes& given)
    {
        for (size_t axis = 0; axis < sizes.size(); ++axis) sizes[axis] = given[axis] > 0 ? given[axis] : sizes[axis];
    }

    Sizes whole() const
    {
        Sizes sizes{original_[0], original_[1], std::min(original_[2], original_[3])};
        for (size_t axis = 0; axis < sizes.size(); ++axis)
            sizes[axis] = shape_[axis] == -1 ? sizes[axis] : shape_[axis];
        return sizes;
    }

    int32_t count_cores(int32_t& cores, int32_t& along_m, int32_t& along_n) const
    {
        if (tiling_.usedCoreNum == 0) return -1;
        cores = tiling_.usedCoreNum;
        along_m = opgen::host::matmul_plan::parts(whole()[0], tiling_.singleCoreM);
        along_n = opgen::host::matmul_plan::parts(whole()[1], tiling_.singleCoreN);
        return 0;
    }

    TCubeTiling tiling_;
    int32_t cores_ = 1;
    bool splits_k_ = false;
    opgen::host::matmul_plan::Range share_;
    Sizes share_unit_ = {1, 1, 1};
    std::optional<Sizes> given_share_;

private:
    static int64_t bits_of(DataType dtype)
    {
        switch (dtype) {
            case DataType::DT_INT4:
                return 4;
            case DataType::DT_INT8:
            case DataType::DT_UINT8:
            case DataType::DT_HIFLOAT8:
            case DataType::DT_FLOAT8_E4M3FN:
            case DataType::DT_FLOAT8_E5M2:
                return 8;
            case DataType::DT_FLOAT16:
            case DataType::DT_BF16:
            case DataType::DT_BFLOAT16:
                return 16;
            default:
                return 32;
        }
    }

    int64_t block_elements() const { return 256 / operand_bits_; }

    // For the operand that has this axis besides K.
    bool may_be_narrow(opgen::host::matmul_plan::Axis other) const
    {
        const auto axis = operand_bits_ == 32 ? opgen::host::matmul_plan::kK : other;
        return operand_bits_ != 16 &&
               (!tile_.is_fixed(axis) || tile_.most[axis] % std::max<int64_t>(block_elements(), 16));
    }

    opgen::host::matmul_plan::Problem problem() const
    {
        using namespace opgen::host::matmul_plan;
        // An axis along which an operand's rows run is cut at whole blocks.
        const int64_t along_rows = std::max<int64_t>(block_elements(), 16);
        const Sizes unit{
            is_a_transposed_ ? along_rows : 16, is_b_transposed_ ? 16 : along_rows, along_rows << is_sparse_};
        Problem problem{whole(),
                        unit,
                        {},
                        share_,
                        tile_,
                        cores_,
                        splits_k_,
                        operand_bits_,
                        result_bits_,
                        tiling_.isBias * bias_bits_,
                        is_result_local_,
                        room_};
        for (const Axis axis : {kM, kN, kK}) {
            problem.share_unit[axis] = std::lcm(share_unit_[axis], unit[axis]);
            if (tile_.is_fixed(axis) && axis != kK)
                problem.share_unit[axis] = std::lcm(problem.share_unit[axis], tile_.most[axis]);
        }
        // A kernel brings such an operand into L1 whole.
        if (is_a_in_l1_) problem.share.least[kM] = problem.whole[kM];
        if (is_b_in_l1_) problem.share.least[kN] = problem.whole[kN];
        problem.splits_k &= !is_a_in_l1_ && !is_b_in_l1_;
        // An outer product works on two tiles at once.
        if (config_.scheduleType == ScheduleType::OUTER_PRODUCT) problem.room.l0c /= 2;
        return problem;
    }

    bool compute()
    {
        using namespace opgen::host::matmul_plan;
        Problem asked = problem();
        if (*std::min_element(asked.whole.begin(), asked.whole.end()) <= 0) return false;
        std::optional<Sizes> share = given_share_ ? asked.whole : share_of(asked);
        if (!share) return false;
        if (given_share_) take_given(*share, *given_share_);

        // That schedule keeps all of a core's A in L1, as at most three tiles each way.
        const bool keeps_a = config_.scheduleType == ScheduleType::N_BUFFER_33;
        for (const Axis axis : {kM, kK}) {
            int64_t& least = asked.tile.least[axis];
            if (keeps_a && (least = std::max(least, parts((*share)[axis], 3))) > asked.tile.most[axis]) return false;
        }
        const std::optional<Tile> tile = tile_of(asked, *share);
        if (!tile) return false;

        TCubeTiling& t = tiling_;
        const bool has_original = original_[0] != -1;
        t.M = has_original ? original_[0] : shape_[kM], t.N = has_original ? original_[1] : shape_[kN];
        t.Ka = has_original ? original_[2] : shape_[kK], t.Kb = has_original ? original_[3] : shape_[kK];
        t.usedCoreNum = cores_for(asked.whole, *share);
        t.singleCoreM = (*share)[kM], t.singleCoreN = (*share)[kN], t.singleCoreK = (*share)[kK];
        t.baseM = tile->sizes[kM], t.baseN = tile->sizes[kN], t.baseK = tile->sizes[kK];
        t.dbL0A = tile->in_l0a, t.dbL0B = tile->in_l0b, t.dbL0C = 1;
        t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
        t.iterateOrder = config_.traverse == MatrixTraverse::FIRSTN;

        t.stepM = keeps_a ? parts(t.singleCoreM, t.baseM) : 1, t.stepN = 1;
        if (config_.scheduleType == ScheduleType::OUTER_PRODUCT) (t.iterateOrder ? t.stepM : t.stepN) = 2;
        t.stepKa = t.stepKb = config_.scheduleType == ScheduleType::INNER_PRODUCT ? 1 : parts(t.singleCoreK, t.baseK);
        t.depthA1 = t.stepM * t.stepKa * (keeps_a ? 1 : tile->in_l1), t.depthB1 = t.stepN * t.stepKb * tile->in_l1;
        t.shareL1Size = l1_bytes(asked, tile->sizes, t.depthA1, t.depthB1);
        t.shareL0CSize = t.baseM * t.baseN * 4;
        t.mxTypePara = (!is_a_transposed_ && may_be_narrow(kM) ? AscendC::tiling::kMayBeNarrowForA : 0) |
                       (is_b_transposed_ && may_be_narrow(kN) ? AscendC::tiling::kMayBeNarrowForB : 0);
        return t.shareL1Size <= room_.l1;
    }

    static constexpr const opgen::host::Chip& kChip = opgen::host::kChip;
    opgen::host::matmul_plan::Room room_{kChip.l1_bytes, 64 << 10, 64 << 10, kChip.l0c_bytes, 1 << 10, kChip.ub_bytes};
    opgen::host::matmul_plan::Range tile_;
    MatmulConfigParams config_;
    Sizes shape_ = {-1, -1, -1};
    std::array<int32_t, 4> original_ = {-1, -1, -1, -1};
    int64_t operand_bits_ = 32, result_bits_ = 32, bias_bits_ = 32;
    bool is_a_transposed_ = false, is_b_transposed_ = false, is_result_local_ = false, is_sparse_ = false;
    bool is_a_in_l1_ = false, is_b_in_l1_ = false;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t cores) { return cores_ = cores, 0; }
    void EnableMultiCoreSplitK(bool splits) { splits_k_ = splits; }
    void SetSplitK(bool splits) { splits_k_ = splits; }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return take_given(share_unit_, {m, n, k}), 0; }

    // As in CANN, the axes that this leaves out are then not cut, and the number of cores is no limit.
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1)
    {
        if (std::max({m, n, k}) > 0) given_share_ = Sizes{m, n, k};
        return 0;
    }

    int32_t SetSingleRange(
        int32_t m = -1,
        int32_t n = -1,
        int32_t k = -1,
        int32_t least_m = -1,
        int32_t least_n = -1,
        int32_t least_k = -1)
    {
        return take_given(share_.most, {m, n, k}), take_given(share_.least, {least_m, least_n, least_k}), 0;
    }

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const
    {
        return m = tiling_.singleCoreM, n = tiling_.singleCoreN, k = tiling_.singleCoreK, 0;
    }

    int32_t GetCoreNum(int32_t& cores, int32_t& m, int32_t& n) const { return count_cores(cores, m, n); }
    bool EnableL1BankConflictOptimise() const { return false; }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& cores, int32_t& m, int32_t& n, int32_t& batch_m, int32_t& batch_n) const
    {
        return batch_m = batch_n = 1, count_cores(cores, m, n);
    }
};

}  // namespace matmul_tiling

#define OPGEN_BUFFER_SIZES(name)                                                               \
    inline int32_t name(const TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) \
    {                                                                                          \
        return sizes = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize}, 0;       \
    }
OPGEN_BUFFER_SIZES(MatmulGetTmpBufSize)
OPGEN_BUFFER_SIZES(MatmulGetTmpBufSizeV2)
OPGEN_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSize)
OPGEN_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSizeV2)
OPGEN_BUFFER_SIZES(BatchMatmulGetTmpBufSize)
OPGEN_BUFFER_SIZES(BatchMatmulGetTmpBufSizeV2)
#undef OPGEN_BUFFER_SIZES
