// The parameters of a cube core's calls, with Ascend C's names.
#pragma once

#include <cstdint>

enum QuantMode_t { NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8 };

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

// It counts fractals, which are 16 rows of one block.
struct LoadData2DParams {
    LoadData2DParams() = default;
    LoadData2DParams(
        uint16_t first, uint8_t count, uint16_t src_step, uint8_t id, uint16_t gap, bool transposes, uint8_t goes_back)
        : startIndex(first),
          srcStride(src_step),
          dstGap(gap),
          repeatTimes(count),
          sid(id),
          addrMode(goes_back),
          ifTranspose(transposes)
    {
    }

    uint16_t startIndex = 0, srcStride = 0, dstGap = 0;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
    bool ifTranspose = false;
};
using LoadData2dParams = LoadData2DParams;

// The source is counted in squares of one, two or four fractals, and the gaps in fractals.
struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() = default;
    LoadData2dTransposeParams(
        uint16_t first, uint8_t count, uint16_t src_step, uint16_t gap, uint16_t inner_gap, uint8_t goes_back = 0)
        : startIndex(first),
          srcStride(src_step),
          dstGap(gap),
          dstFracGap(inner_gap),
          repeatTimes(count),
          addrMode(goes_back)
    {
    }

    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
};

}  // namespace AscendC

namespace opgen::host {

// An image in L1, with a plane of blocks for each group of channels. It is padded left, right, above and below.
struct Image {
    uint8_t padList[AscendC::PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0;
};

// Unfolding an image gives a row for each place of a filter, and a column for each channel under it. This is a part of
// that matrix.
struct Unfolding {
    uint16_t channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

}  // namespace opgen::host

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 : opgen::host::Image, opgen::host::Unfolding {
    LoadData3DParamsV2() = default;
    // clang-format off
    LoadData3DParamsV2(
        const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels, uint16_t columns, uint16_t rows,
        uint16_t first_column, uint16_t first_row, uint8_t step_w, uint8_t step_h, uint8_t filter_w, uint8_t filter_h,
        uint8_t spread_w, uint8_t spread_h, bool transposes, bool is_small, T padding, bool is_wide = false,
        bool is_tall = false, bool uses_right = false)
        : Image{{pads[0], pads[1], pads[2], pads[3]}, height, width},
          Unfolding{channels, columns, rows, first_column, first_row, step_w, step_h, filter_w, filter_h, spread_w,
                    spread_h, transposes, is_small, is_wide, is_tall, uses_right},
          padValue(padding)
    // clang-format on
    {
    }

    T padValue = 0;
};

// The part's extents and starts are packed in one word, and the filter's figures in another, the first lowest.
struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() = default;
    LoadData3DParamsV2Pro(
        uint16_t channels,
        bool transposes,
        bool is_small,
        bool is_wide,
        bool is_tall,
        bool uses_right,
        uint64_t part,
        uint64_t filter)
        : channelSize(channels),
          enTranspose(transposes),
          enSmallK(is_small),
          filterSizeW(is_wide),
          filterSizeH(is_tall),
          fMatrixCtrl(uses_right),
          extConfig(part),
          filterConfig(filter)
    {
    }

    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

// Ascend C's templates take this and a FixpipeConfig by reference. g++ crashes if such a one is a static variable of a
// template function, so the host's templates take what they convert to.
struct IsResetLoad3dConfig {
    enum Sets { kImage = 1, kPadding = 2 };
    constexpr operator int() const { return isSetFMatrix * kImage | isSetPadding * kPadding; }

    bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
    LoadDataRepeatParam(uint16_t step = 0, uint8_t count = 1, uint8_t axis = 0)
        : repeatStride(step), repeatTime(count), repeatMode(axis)
    {
    }

    uint16_t repeatStride;
    uint8_t repeatTime, repeatMode;
};

// It counts blocks in L1, and fractals in L0A and L0B.
template <typename T>
struct InitConstValueParams {
    InitConstValueParams() = default;
    InitConstValueParams(uint16_t count, T value) : repeatTimes(count), initValue(value) {}
    InitConstValueParams(uint16_t count, uint16_t length, uint16_t gap, T value)
        : repeatTimes(count), blockNum(length), dstGap(gap), initValue(value)
    {
    }

    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
};

struct MmadParams {
    MmadParams() = default;
    MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unit_flag, bool starts_as_bias, bool starts_as_zero)
        : m(m), n(n), k(k), unitFlag(unit_flag), cmatrixSource(starts_as_bias), cmatrixInitVal(starts_as_zero)
    {
    }
    MmadParams(uint16_t m, uint16_t n, uint16_t k, bool adds, int32_t, bool, bool, bool)
        : m(m), n(n), k(k), isBias(adds)
    {
    }

    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, isBias = false, kDirectionAlign = false;
    // An A2 or an A3 pays no heed to these.
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    constexpr FixpipeConfig(CO2Layout layout, bool = false) : format(layout) {}
    constexpr operator CO2Layout() const { return format; }

    CO2Layout format;
};
inline constexpr FixpipeConfig CFG_NZ(CO2Layout::NZ), CFG_ROW_MAJOR(CO2Layout::ROW_MAJOR),
    CFG_COLUMN_MAJOR(CO2Layout::COLUMN_MAJOR);

// `srcStride` counts rows of 16 results. `dstStride` counts elements between rows, or blocks between NZ's columns.
struct FixpipeParamsV220 {
    FixpipeParamsV220() = default;
    // clang-format off
    FixpipeParamsV220(
        uint16_t columns, uint16_t rows, uint16_t src_step, uint32_t dst_step, bool rectifies,
        QuantMode_t mode = NoQuant, int64_t quantizer = 0, uint16_t matrices = 1, uint16_t src_matrix = 0,
        uint16_t dst_matrix = 0, uint8_t unit_flag = 0, bool splits = false)
        : nSize(columns), mSize(rows), srcStride(src_step), dstStride(dst_step), quantPre(mode), deqScalar(quantizer),
          ndNum(matrices), srcNdStride(src_matrix), dstNdStride(dst_matrix), unitFlag(unit_flag), reluEn(rectifies),
          isChannelSplit(splits)
    // clang-format on
    {
    }

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool reluEn = false, isChannelSplit = false;
};

// The same for a DataCopy out of L0C, which takes the rest from registers.
struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() = default;
    DataCopyCO12DstParams(
        uint16_t columns,
        uint16_t rows,
        uint32_t dst_step,
        uint16_t src_step,
        QuantMode_t mode,
        uint8_t rectifier,
        bool splits,
        bool is_row_major)
        : nSize(columns),
          mSize(rows),
          srcStride(src_step),
          dstStride(dst_step),
          quantPre(mode),
          reluPre(rectifier),
          channelSplit(splits),
          nz2ndEn(is_row_major)
    {
    }

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t sid = 0, unitFlag = 0, reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
};

}  // namespace AscendC
