// The calls of a cube core. They only strip the types, since the work is compiled once, in ../cube.
#pragma once

#include "../cube/instructions.h"
#include "copies.h"
#include "sync.h"

#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __bf16 bfloat16_t

namespace opgen::host {

// A value over and over, in 32 bits.
template <typename T>
uint32_t pattern_of(T value)
{
    uint32_t pattern = 0;
    std::memcpy(&pattern, &value, sizeof(T) < 4 ? sizeof(T) : 4);
    for (uint32_t bits = kBits<T>; bits < 32; bits *= 2) pattern |= pattern << bits;
    return pattern;
}

template <typename Sum, typename Left, typename Right>
Element operands_of()
{
    static_cast<void>(kNotesProduct<Sum>);
    return std::is_same_v<Left, Right> && sum_of(kElement<Left>) == kElement<Sum> && kElement<Sum> != Element::kOther
               ? kElement<Left>
               : Element::kOther;
}

}  // namespace opgen::host

namespace AscendC {

constexpr uint32_t TOTAL_L1_SIZE = emu::kChip.l1_bytes, TOTAL_L0C_SIZE = emu::kChip.l0c_bytes;
constexpr uint32_t TOTAL_L0A_SIZE = emu::capacity(emu::kChip, Hardware::L0A), TOTAL_L0B_SIZE = TOTAL_L0A_SIZE;
constexpr uint16_t SYNC_AIC_FLAG = emu::kCubesFlag, SYNC_AIV_FLAG = emu::kToCubeFlag;
constexpr uint16_t SYNC_AIC_AIV_FLAG = emu::kToVectorsFlag, SYNC_AIV_ONLY_ALL = emu::kVectorsFlag;

constexpr Hardware GetPhyType(TPosition position) { return emu::memory_at(position); }

template <typename T>
struct SizeOfBits : std::integral_constant<int, emu::kBits<T>> {};

// A bias of halves becomes floats on its way into the table.
inline void DataCopy(const LocalTensor<float>& dst, const LocalTensor<half>& src, const DataCopyParams& by, OPGEN_SITE)
{
    emu::copy_for_cube(site, dst.view, src.view, {by.blockCount, by.blockLen, by.srcStride, by.dstStride}, true);
}

#define OPGEN_FILL(name)                                                                      \
    template <typename T, typename U = T>                                                     \
    void name(const LocalTensor<T>& dst, const InitConstValueParams<U>& by, OPGEN_SITE)       \
    {                                                                                         \
        const emu::Rows rows{by.repeatTimes, by.blockNum, uint64_t(by.blockNum) + by.dstGap}; \
        emu::fill_for_cube(#name, site, dst.view, rows, emu::pattern_of(by.initValue));       \
    }

OPGEN_FILL(Fill)
OPGEN_FILL(InitConstValue)
#undef OPGEN_FILL

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& by, OPGEN_SITE)
{
    emu::load_fractals(site, dst.view, src.view, by, emu::kBits<T>);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& by, OPGEN_SITE)
{
    emu::load_fractals(site, dst.view, src.view(), by);
}

template <typename T>
void LoadDataWithTranspose(
    const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParams& by, OPGEN_SITE)
{
    emu::load_transposed(site, dst.view, src.view, by, emu::kBits<T>);
}

template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    const LocalTensor<U>& index,
    const LoadData2DParams& by,
    OPGEN_SITE)
{
    static_assert(
        std::is_same_v<T, int8_t> && std::is_same_v<U, uint8_t>, "LoadDataWithSparse does not take these dtypes");
    emu::load_sparse(site, dst.view, src.view, index.view, by);
}

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE], FmatrixMode which)
{
    emu::cube_registers().images[int(which)] = {{pads[0], pads[1], pads[2], pads[3]}, height, width};
}

inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE])
{
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}

template <typename T>
void SetLoadDataPaddingValue(T value)
{
    emu::cube_registers().padding = emu::pattern_of(value);
}

inline void SetLoadDataBoundary(uint32_t bytes) { emu::cube_registers().boundary = bytes; }
inline void SetLoadDataRepeat(const LoadDataRepeatParam& by) { emu::cube_registers().unfoldings = by.repeatTime; }

template <typename T, int kSets = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& by, OPGEN_SITE)
{
    if (kSets & IsResetLoad3dConfig::kImage) Load3DSetFMatrixCal(by.l1H, by.l1W, by.padList);
    if (kSets & IsResetLoad3dConfig::kPadding) SetLoadDataPaddingValue(by.padValue);
    emu::load_unfolded(site, dst.view, src.view, by, emu::kBits<T>);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& by, OPGEN_SITE)
{
    const auto part = [&](int at) { return uint16_t(by.extConfig >> 16 * at); };
    const auto filter = [&](int at) { return uint8_t(by.filterConfig >> 8 * at); };
    const emu::Unfolding same{by.channelSize, part(0),        part(1),        part(2),       part(3),   filter(0),
                              filter(1),      filter(2),      filter(3),      filter(4),     filter(5), by.enTranspose,
                              by.enSmallK,    by.filterSizeW, by.filterSizeH, by.fMatrixCtrl};
    emu::load_unfolded(site, dst.view, src.view, same, emu::kBits<T>);
}

template <typename T, typename U, typename S>
void Mmad(
    const LocalTensor<T>& dst,
    const LocalTensor<U>& left,
    const LocalTensor<S>& right,
    const MmadParams& by,
    OPGEN_SITE)
{
    emu::multiply_fractals(site, {dst.view, left.view, right.view, emu::operands_of<T, U, S>()}, by);
}

template <typename T, typename U, typename S, typename V>
void Mmad(
    const LocalTensor<T>& dst,
    const LocalTensor<U>& left,
    const LocalTensor<S>& right,
    const LocalTensor<V>& bias,
    const MmadParams& by,
    OPGEN_SITE)
{
    emu::multiply_fractals(site, {dst.view, left.view, right.view, emu::operands_of<T, U, S>(), &bias.view}, by);
}

template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(
    const LocalTensor<T>& dst,
    const LocalTensor<U>& left,
    const LocalTensor<U>& right,
    const MmadParams& by,
    OPGEN_SITE)
{
    emu::multiply_fractals(
        site, {dst.view, left.view, right.view, emu::operands_of<T, U, int8_t>(), nullptr, true}, by);
}

inline void SetHF32Mode(bool is_on) { emu::cube_registers().rounds_to_hf32 = is_on; }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool to_zero) { emu::cube_registers().hf32_ties_go_to_zero = to_zero; }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// These choose the order in which Mmad goes through its fractals, which changes no value.
inline void SetMMLayoutTransform(bool) {}
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

#define OPGEN_DRAIN(To)                                                                                              \
    template <typename T, typename U, CO2Layout kLayout = CFG_ROW_MAJOR>                                             \
    void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& by, OPGEN_SITE)               \
    {                                                                                                                \
        emu::fixpipe(site, {emu::view_of(dst), src.view, emu::kElement<T>, emu::kElement<U>}, by, kLayout, nullptr); \
    }                                                                                                                \
    template <typename T, typename U, CO2Layout kLayout = CFG_ROW_MAJOR>                                             \
    void Fixpipe(                                                                                                    \
        const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& quantizers,                        \
        const FixpipeParamsV220& by, OPGEN_SITE)                                                                     \
    {                                                                                                                \
        emu::fixpipe(                                                                                                \
            site, {emu::view_of(dst), src.view, emu::kElement<T>, emu::kElement<U>}, by, kLayout, &quantizers.view); \
    }                                                                                                                \
    template <typename T, typename U>                                                                                \
    void DataCopy(const To<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& by, OPGEN_SITE)          \
    {                                                                                                                \
        emu::copy_sums(site, {emu::view_of(dst), src.view, emu::kElement<T>, emu::kElement<U>}, by);                 \
    }

OPGEN_DRAIN(GlobalTensor)
OPGEN_DRAIN(LocalTensor)
#undef OPGEN_DRAIN

inline void SetFixpipeNz2ndFlag(uint16_t count, uint16_t src_step, uint16_t dst_step)
{
    emu::cube_registers().matrices = {count, src_step, dst_step};
}

inline void SetFixpipePreQuantFlag(uint64_t quantizer) { emu::cube_registers().quantizer = quantizer; }

// A rectifier's slopes are of use only to a reluPre that the host refuses.
template <typename T, bool kIsSlopes = false>
void SetFixPipeConfig(const LocalTensor<T>& tensor, bool clears_unit_flags = false)
{
    emu::cube_registers().quantizers = kIsSlopes ? emu::LocalView() : tensor.view;
    if (clears_unit_flags) emu::clear_unit_flags();
}

template <typename T>
void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& quantizers, bool clears_unit_flags = false)
{
    SetFixPipeConfig(quantizers, clears_unit_flags);
}

// The older spellings of flags between cores. The host needs no address for them.
inline void SetSyncBaseAddr(uint64_t) {}
inline uint16_t GetffstMsg(uint16_t mode, uint16_t id) { return 1 | (mode & 3) << 4 | (id & 15) << 8; }
inline void WaitEvent(uint16_t id, OPGEN_SITE) { CrossCoreWaitFlag(id, site); }

template <pipe_t kPipe>
void NotifyEvent(uint16_t id, OPGEN_SITE)
{
    CrossCoreSetFlag<2, kPipe>(id, site);
}

}  // namespace AscendC

inline void set_ffts_base_addr(uint64_t) {}
inline void wait_flag_dev(uint16_t id, OPGEN_SITE) { AscendC::CrossCoreWaitFlag(id, site); }
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message, OPGEN_SITE)
{
    opgen::host::set_cross_core_flag(site, message >> 4 & 3, message >> 8 & 15, pipe);
}

// The device's compiler has these as plain functions, which win over the templates of libraries such as catlass.
#define OPGEN_EXTREMES(T)                               \
    constexpr T min(T a, T b) { return b < a ? b : a; } \
    constexpr T max(T a, T b) { return a < b ? b : a; }

OPGEN_EXTREMES(int32_t)
OPGEN_EXTREMES(uint32_t)
OPGEN_EXTREMES(int64_t)
OPGEN_EXTREMES(uint64_t)
#undef OPGEN_EXTREMES
