// Fixpipe, and the DataCopy that does the same: sums leave L0C, and are converted and laid out on their way.
#include <cstring>

#include "unit.h"

namespace opgen::host {
namespace {

using AscendC::FixpipeParamsV220;

// Gives one matrix of sums as rows of `width`, which is whole fractals.
const uint8_t* fetch_sums(const LocalView& src, const FixpipeParamsV220& by, uint64_t width)
{
    const Rows columns{width / kSide, by.mSize * kSumRowBytes, by.srcStride * kSumRowBytes};
    const uint8_t* const from = src.locate("source", columns.span(), Access::kRead, kSumRowBytes);
    uint8_t* const rows = scratch<uint8_t, struct Fetched>(columns.count * columns.bytes);
    for (uint64_t at = 0; at < columns.count; ++at) {
        const uint8_t* const column = from + at * columns.pitch;
        pass_unit_flags(by.unitFlag, column, columns.bytes);
        touch_padded(column, columns.bytes, at ? 0 : kBlockBytes);
        for (uint64_t row = 0; row < by.mSize; ++row)
            std::memcpy(rows + (row * columns.count + at) * kSumRowBytes, column + row * kSumRowBytes, kSumRowBytes);
    }
    return rows;
}

// NZ's columns are 16 elements wide, but two columns of bytes merge, and one of floats may be split.
void write_columns(const Outlet& dst, const uint8_t* rows, const FixpipeParamsV220& by, uint64_t size)
{
    const uint64_t row_bytes = by.nSize * size, width = size == 1 || by.isChannelSplit ? kBlockBytes : kSide * size;
    if (dst.global && dst.global->address % kBlockBytes)
        fault("is misaligned: NZ's global address is no multiple of 32");
    uint8_t* const column = scratch<uint8_t, struct Column>(by.mSize * width);
    for (uint64_t at = 0; at * width < row_bytes; ++at) {
        const uint64_t bytes = std::min(width, row_bytes - at * width), skipped = at * by.dstStride * kBlockBytes;
        for (uint64_t row = 0; row < by.mSize; ++row)
            std::memcpy(column + row * bytes, rows + row * row_bytes + at * width, bytes);
        if (dst.global) {
            GlobalView place = *dst.global;
            place.address += skipped;
            place.write({1, by.mSize * bytes, 0}, column);
        } else {
            write_local(dst.local.after(skipped), column, by.mSize * bytes, kBlockBytes);
        }
    }
}

void check_sizes(const Drain& drain, const FixpipeParamsV220& by, bool is_row_major)
{
    constexpr int kMostColumns = 4095, kMostRows = 8192;
    if (by.nSize > kMostColumns) fault("is given an nSize of {}; the most is {}", by.nSize, kMostColumns);
    if (is_row_major && by.mSize > kMostRows) fault("is given an mSize of {}; the most is {}", by.mSize, kMostRows);
    if (by.dstStride == 0) fault("is given a dstStride of 0");
    if (is_row_major && by.mSize > 1 && by.dstStride < by.nSize)
        report(kOverlap, "writes its rows over each other: dstStride is {}, and nSize {}", {by.dstStride, by.nSize});
    if (by.isChannelSplit && (is_row_major || drain.to != Element::kFloat || by.unitFlag))
        fault("splits channels only of floats that stay in NZ, and with no unitFlag");
    if (!drain.dst.global && bits_of(drain.to) == 32) fault("takes only dtypes of 8 or 16 bits into L1");
    if (const uint32_t unit = by.isChannelSplit ? 8 : kSide; !is_row_major && by.nSize % unit)
        fault("is given an nSize of {} for NZ, which is no multiple of {}", by.nSize, unit);
}

void drain_sums(const Drain& drain, const FixpipeParamsV220& by, bool is_row_major, const LocalView* in_l1)
{
    const LocalView src = sums_in(drain.src, "source");
    if (!drain.dst.global) check_memory(drain.dst.local, "destination", Hardware::L1);
    const CubeRegisters& state = cube_registers();
    if (is_row_major && !state.matrices) fault("needs SetFixpipeNz2ndFlag first");
    const Matrices matrices = is_row_major ? *state.matrices : Matrices{1, 0, 0};
    if (by.nSize == 0 || by.mSize == 0 || matrices.count == 0) return;
    check_sizes(drain, by, is_row_major);

    Conversion how{drain.from, drain.to, by.quantPre, by.reluEn, nullptr};
    if (how.is_by_column()) {
        const LocalView& view = in_l1 ? *in_l1 : state.quantizers;
        if (!in_l1 && view.slot == LocalView::kUnset)
            fault("has no quantizers for its columns; pass them, or call SetFixPipeConfig");
        check_memory(view, "quantizers", in_l1 ? Hardware::L1 : Hardware::FIXBUF);
        how.quantizers =
            reinterpret_cast<const uint64_t*>(read_padded(view, "quantizers", by.nSize * 8, in_l1 ? kBlockBytes : 128));
    } else if (in_l1) {
        fault("is given quantizers for its columns, and a quantPre that takes none");
    } else if (by.quantPre >= DEQF16) {
        if (!state.quantizer) fault("needs SetFixpipePreQuantFlag first");
        how.quantizers = &*state.quantizer;
    }

    const uint64_t size = bits_of(drain.to) / 8, row_bytes = by.nSize * size, width = units(by.nSize, kSide) * kSide;
    for (uint64_t matrix = 0; matrix < matrices.count; ++matrix) {
        const uint8_t* const sums = fetch_sums(src.after(matrix * matrices.src_step * kSumFractalBytes), by, width);
        uint8_t* const rows = scratch<uint8_t, struct Converted>(by.mSize * row_bytes);
        for (uint64_t row = 0; row < by.mSize; ++row)
            convert_sums(how, sums + row * width * 4, rows + row * row_bytes, by.nSize);
        if (!is_row_major) return write_columns(drain.dst, rows, by, size);
        GlobalView place = *drain.dst.global;
        place.address += matrix * matrices.dst_step * size;
        place.write({by.mSize, row_bytes, by.dstStride * size}, rows, row_bytes);
    }
}

}  // namespace

void fixpipe(
    Site site, const Drain& drain, const FixpipeParamsV220& by, AscendC::CO2Layout layout, const LocalView* quantizers)
{
    if (drain.dst.global || quantizers) barrier(PIPE_FIX);
    if (!enter_cube("Fixpipe", site, PIPE_FIX)) return;
    if (layout == AscendC::CO2Layout::COLUMN_MAJOR) fault("has no COLUMN_MAJOR on this chip");
    // What goes to L1 stays in NZ, whatever is asked for.
    const bool is_row_major = layout == AscendC::CO2Layout::ROW_MAJOR && drain.dst.global;
    CubeRegisters& state = cube_registers();
    if (is_row_major) state.matrices = {by.ndNum, by.srcNdStride, by.dstNdStride};
    if (by.quantPre == DEQF16 || by.quantPre == QF322B8_PRE || by.quantPre == REQ8) state.quantizer = by.deqScalar;
    drain_sums(drain, by, is_row_major, quantizers);
}

void copy_sums(Site site, const Drain& drain, const AscendC::DataCopyCO12DstParams& by)
{
    if (!enter_cube("DataCopy", site, PIPE_FIX)) return;
    if (by.reluPre > 1) unsupported("a reluPre of {}", {by.reluPre});
    if (by.nz2ndEn && !drain.dst.global) unsupported("nz2ndEn into L1");
    FixpipeParamsV220 same(by.nSize, by.mSize, by.srcStride, by.dstStride, by.reluPre, by.quantPre);
    same.unitFlag = by.unitFlag, same.isChannelSplit = by.channelSplit;
    drain_sums(drain, same, by.nz2ndEn, nullptr);
}

}  // namespace opgen::host
