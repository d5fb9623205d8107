// LoadData in its forms, which moves fractals into L0A and L0B.
#include <cstring>

#include "unit.h"

namespace opgen::host {
namespace {

// Fractals lie side by side in a square of 32-bit elements, and one above the other in a square of narrower ones.
constexpr uint32_t fractals_in_square(uint32_t bits) { return bits == 16 ? 1 : bits == 4 ? 4 : 2; }

template <typename T, int kRows, int kColumns>
void transpose(const uint8_t* from, uint8_t* to)
{
    T rows[kRows][kColumns], columns[kColumns][kRows];
    std::memcpy(rows, from, sizeof rows);
    for (int row = 0; row < kRows; ++row) {
        for (int column = 0; column < kColumns; ++column) columns[column][row] = rows[row][column];
    }
    std::memcpy(to, columns, sizeof columns);
}

void transpose_square(uint32_t bits, const uint8_t* from, uint8_t* to)
{
    if (bits == 16) return transpose<uint16_t, 16, 16>(from, to);
    if (bits == 8) return transpose<uint8_t, 32, 32>(from, to);
    if (bits == 32) {
        constexpr uint32_t kQuarter = kFractalBytes / 2;
        for (int at = 0; at < 4; ++at)
            transpose<uint32_t, 8, 8>(from + at * kQuarter, to + (at % 2 * 2 + at / 2) * kQuarter);
        return;
    }
    const auto nibble = [&](int row, int column) { return from[row * 32 + column / 2] >> column % 2 * 4 & 15; };
    for (int row = 0; row < 64; ++row) {
        for (int pair = 0; pair < 32; ++pair)
            to[row * 32 + pair] = nibble(2 * pair, row) | nibble(2 * pair + 1, row) << 4;
    }
}

bool enter_load(const char* call, Site site, const LocalView& dst, const LocalView& src)
{
    if (!enter_cube(call, site, PIPE_MTE1)) return false;
    check_memory(src, "source", Hardware::L1);
    check_memory(dst, "destination", Hardware::L0A, Hardware::L0B);
    return true;
}

// Copies pieces of L1 together. Those that follow each other are checked as one.
uint8_t* gather(const LocalView& src, const Rows& pieces)
{
    uint8_t* const staged = scratch<uint8_t, struct Gathered>(pieces.count * pieces.bytes);
    const uint64_t count = pieces.pitch == pieces.bytes ? 1 : pieces.count, bytes = pieces.count * pieces.bytes / count;
    for (uint64_t at = 0; at < count; ++at)
        std::memcpy(
            staged + at * bytes, read_padded(src.after(at * pieces.pitch), "source", bytes, kBlockBytes, at == 0),
            bytes);
    return staged;
}

// Spreads fractals over the destination, `step` fractals apart.
void scatter(const LocalView& dst, const uint8_t* staged, uint64_t count, uint64_t step)
{
    const uint32_t alignment = dst.memory == Hardware::L1 ? kBlockBytes : kFractalBytes;
    if (step == 1) return write_local(dst, staged, count * kFractalBytes, alignment);
    for (uint64_t at = 0; at < count; ++at)
        write_local(dst.after(at * step * kFractalBytes), staged + at * kFractalBytes, kFractalBytes, alignment);
}

// Gives the part of an unfolded image as columns of blocks, each `height` high.
void unfold(
    const LocalView& src,
    const Unfolding& by,
    const Image& image,
    uint32_t first,
    uint32_t count,
    uint32_t height,
    uint8_t* to)
{
    const CubeRegisters& state = cube_registers();
    const int filter_w = by.filterW + 256 * by.filterSizeW, filter_h = by.filterH + 256 * by.filterSizeH;
    const int spare_w = image.l1W + image.padList[0] + image.padList[1] - (filter_w - 1) * by.dilationFilterW - 1;
    if (spare_w < 0) fault("is given a filter that is wider than its padded image");
    const int places_w = spare_w / by.strideW + 1;
    const int64_t base = src.start + src.offset;
    uint32_t padding[kBlockBytes / 4];
    std::fill(std::begin(padding), std::end(padding), state.padding);

    for (uint32_t column = first; column < first + count; ++column, to += height * kBlockBytes) {
        const int64_t plane = column / (filter_h * filter_w);
        const int down = column / filter_w % filter_h * by.dilationFilterH - image.padList[2];
        const int right = column % filter_w * by.dilationFilterW - image.padList[0];
        // The rows from `run_row` on come from `run_start` on, and have not been copied yet.
        int64_t run_start = 0, run_row = 0, run_bytes = 0;
        const auto copy_run = [&] {
            if (run_bytes == 0) return;
            const bool is_first = column == first && run_row == 0;
            std::memcpy(
                to + run_row * kBlockBytes,
                read_padded(src.after(run_start), "source", run_bytes, kBlockBytes, is_first), run_bytes);
            run_bytes = 0;
        };
        int place_h = by.mStartPt / places_w, place_w = by.mStartPt % places_w;
        for (int row = 0; row < by.mExtension; ++row) {
            const int h = place_h * by.strideH + down, w = place_w * by.strideW + right;
            if (++place_w == places_w) place_w = 0, ++place_h;
            if (h < 0 || h >= image.l1H || w < 0 || w >= image.l1W) {
                copy_run();
                std::memcpy(to + row * kBlockBytes, padding, kBlockBytes);
                continue;
            }
            int64_t start = ((plane * image.l1H + h) * image.l1W + w) * kBlockBytes;
            if (state.boundary) start = (base + start) % state.boundary - base;
            if (start != run_start + run_bytes) copy_run();
            if (run_bytes == 0) run_start = start, run_row = row;
            run_bytes += kBlockBytes;
        }
        copy_run();
    }
}

}  // namespace

void load_fractals(
    Site site, const LocalView& dst, const LocalView& src, const AscendC::LoadData2DParams& by, uint32_t bits)
{
    if (!enter_load("LoadData", site, dst, src) || by.repeatTimes == 0) return;
    if (by.ifTranspose && bits != 16) fault("transposes only 16-bit elements; LoadDataWithTranspose takes others");
    uint8_t* const staged =
        gather(src.after(by.startIndex * kFractalBytes), {by.repeatTimes, kFractalBytes, by.srcStride * kFractalBytes});
    for (uint32_t at = 0; at < by.repeatTimes && by.ifTranspose; ++at)
        transpose_square(bits, staged + at * kFractalBytes, staged + at * kFractalBytes);
    scatter(dst, staged, by.repeatTimes, by.dstGap + 1);
}

void load_fractals(Site site, const LocalView& dst, const GlobalView& src, const AscendC::LoadData2DParams& by)
{
    if (!enter_cube("LoadData", site, PIPE_MTE2) || by.repeatTimes == 0) return;
    const bool is_l1 = dst.memory == Hardware::L1;
    if (!is_l1) check_memory(dst, "destination", Hardware::L0A, Hardware::L0B);
    if (by.ifTranspose) fault("does not transpose what comes from global memory");
    uint8_t* const staged = scratch<uint8_t, struct Fetched>(by.repeatTimes * kFractalBytes);
    for (int64_t at = 0; at < by.repeatTimes; ++at) {
        GlobalView fractal = src;
        fractal.address += (by.startIndex + (is_l1 && by.addrMode ? -at : at) * by.srcStride) * kFractalBytes;
        fractal.read({1, kFractalBytes, 0}, staged + at * kFractalBytes);
    }
    scatter(dst, staged, by.repeatTimes, by.dstGap + 1);
}

void load_transposed(
    Site site, const LocalView& dst, const LocalView& src, const AscendC::LoadData2dTransposeParams& by, uint32_t bits)
{
    if (!enter_load("LoadDataWithTranspose", site, dst, src) || by.repeatTimes == 0) return;
    if (bits > 32 || (bits == 4 && dst.memory == Hardware::L0A))
        fault("does not take this dtype into {}", kMemoryNames[int(dst.memory)]);
    // CANN's reference has the source go back, and its code goes on.
    if (by.addrMode) unsupported("an addrMode of {}", {by.addrMode});
    const uint64_t fractals = fractals_in_square(bits), bytes = fractals * kFractalBytes;
    const uint8_t* const staged =
        gather(src.after(by.startIndex * bytes), {by.repeatTimes, bytes, by.srcStride * bytes});
    for (uint64_t at = 0; at < by.repeatTimes; ++at) {
        uint8_t square[4 * kFractalBytes];
        transpose_square(bits, staged + at * bytes, square);
        scatter(dst.after(at * (by.dstGap + 1) * kFractalBytes), square, fractals, by.dstFracGap + 1);
    }
}

void load_unfolded(Site site, const LocalView& dst, const LocalView& src, const Unfolding& by, uint32_t bits)
{
    if (!enter_load("LoadData", site, dst, src)) return;
    const CubeRegisters& state = cube_registers();
    if (!state.images[by.fMatrixCtrl]) fault("has no image to unfold; call SetFmatrix first");
    const Image& image = *state.images[by.fMatrixCtrl];
    const bool has_filter = (by.filterW || by.filterSizeW) && (by.filterH || by.filterSizeH);
    if (!image.l1H || !image.l1W || !by.channelSize || !by.kExtension || !by.mExtension || !has_filter ||
        !state.unfoldings)
        return;

    const uint32_t per_block = kBlockBytes * 8 / bits;
    const bool is_right = dst.memory == Hardware::L0B, transposes = is_right || by.enTranspose;
    if (bits > 32 || (transposes && bits < 16))
        fault("transposes only elements of 16 or 32 bits, as it always does into L0B");
    if (by.kStartPt % per_block) fault("is given a kStartPt of {}, which is no multiple of {}", by.kStartPt, per_block);
    if (by.channelSize % per_block)
        unsupported("a channelSize of {}, which is no multiple of {}", {by.channelSize, per_block});
    if (state.unfoldings > 1) unsupported("a repeatTime of {} from SetLoadDataRepeat", {state.unfoldings});
    if (by.enSmallK || !by.strideW || !by.strideH) unsupported(by.enSmallK ? "enSmallK" : "a stride of 0");

    // The part as squares or fractals, `down` by `across`. What lies beyond its extents is not known.
    const uint64_t columns = units(by.kExtension, per_block), down = units(by.mExtension, kSide);
    const uint64_t wide = transposes ? fractals_in_square(bits) : 1, across = units(columns, wide);
    // A right matrix of floats ends with the fractals that have its last rows.
    const uint64_t kept = (is_right ? units(by.mExtension, per_block) : down * wide) * across;
    dst.locate("destination", kept * kFractalBytes, Access::kWrite, kFractalBytes);
    const uint64_t bytes = down * across * wide * kFractalBytes;
    uint8_t* const staged = scratch<uint8_t, struct Unfolded>(2 * bytes);
    uint8_t* const arranged = staged + bytes;
    std::memset(staged, kPoison, bytes);
    unfold(src, by, image, by.kStartPt / per_block, columns, down * kSide, staged);

    for (uint64_t row = 0; row < down; ++row) {
        for (uint64_t column = 0; column < across; ++column) {
            uint8_t square[2 * kFractalBytes], turned[2 * kFractalBytes];
            for (uint64_t at = 0; at < wide; ++at)
                std::memcpy(
                    square + at * kFractalBytes, staged + ((column * wide + at) * down + row) * kFractalBytes,
                    kFractalBytes);
            if (transposes) transpose_square(bits, square, turned);
            for (uint64_t at = 0; at < wide; ++at) {
                const uint64_t place =
                    transposes && !is_right ? (column * down + row) * wide + at : (row * wide + at) * across + column;
                std::memcpy(
                    arranged + place * kFractalBytes, (transposes ? turned : square) + at * kFractalBytes,
                    kFractalBytes);
            }
        }
    }
    scatter(dst, arranged, kept, 1);
}

void load_sparse(
    Site site, const LocalView& dst, const LocalView& src, const LocalView& places, const AscendC::LoadData2DParams& by)
{
    if (!enter_load("LoadDataWithSparse", site, dst, src) || by.repeatTimes == 0) return;
    check_memory(dst, "destination", Hardware::L0B);
    check_memory(places, "index", Hardware::L1);
    const uint64_t skipped = by.startIndex * kFractalBytes, bytes = by.repeatTimes * kFractalBytes;
    write_local(dst, read_padded(src.after(skipped), "source", bytes, kBlockBytes), bytes, kFractalBytes);
    std::vector<uint8_t>& kept = cube_unit().sparse_places;
    kept.resize(core().memory(Hardware::L0B).bytes / 4);
    std::memcpy(
        &kept[(dst.start + dst.offset) / 4], read_padded(places.after(skipped / 4), "index", bytes / 4, kBlockBytes),
        bytes / 4);
}

}  // namespace opgen::host
