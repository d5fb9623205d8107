#include "copies.h"

#include <cstring>
#include <numeric>

#include "../machine/floats.h"
#include "unit.h"

namespace opgen::host {
namespace {

uint32_t burst_bytes(Hardware destination)
{
    return destination == Hardware::BIAS ? 64 : destination == Hardware::FIXBUF ? 128 : kBlockBytes;
}

}  // namespace

void check_reaches_global(const LocalView& view, const char* role)
{
    // A kernel may give memory only to the tensors of the side that it runs on, and pass the others to a copy there.
    const bool may_be_for_other_side = view.slot == LocalView::kUnset && core().team.cubes && core().team.vectors;
    if (!may_be_for_other_side) check_memory(view, role, Hardware::UB, Hardware::L1);
}

void copy_as_columns(
    const LocalView& dst, const GlobalView& src, const AscendC::Nd2NzParams& by, uint32_t element_bytes)
{
    constexpr int kMostMatrices = 4095, kMost = 16384;
    check_reaches_global(dst, "destination");
    if (by.ndNum == 0 || by.nValue == 0 || by.dValue == 0) return;
    if (by.ndNum > kMostMatrices) fault("is given an ndNum of {}; the most is {}", by.ndNum, kMostMatrices);
    if (std::max({by.nValue, by.dstNzC0Stride, by.dstNzNStride}) > kMost)
        fault("is given an nValue, a dstNzC0Stride or a dstNzNStride over {}", kMost);

    const uint64_t bytes = by.dValue * element_bytes, padded = whole_blocks(bytes);
    // Rows and columns may be interleaved, so the first two that meet are looked for.
    if (const uint64_t step = std::gcd(by.dstNzNStride, by.dstNzC0Stride), count = padded / kBlockBytes;
        step ? by.dstNzC0Stride / step < by.nValue && by.dstNzNStride / step < count : by.nValue * count > 1) {
        report(
            kOverlap, "writes blocks over each other: dstNzNStride is {}, and dstNzC0Stride {}",
            {by.dstNzNStride, by.dstNzC0Stride});
    }
    const Rows column{by.nValue, kBlockBytes, uint64_t(by.dstNzNStride) * kBlockBytes};
    for (uint64_t matrix = 0; matrix < by.ndNum; ++matrix) {
        const LocalView target = dst.after(matrix * by.dstNzMatrixStride * element_bytes);
        const uint64_t column_pitch = by.dstNzC0Stride * kBlockBytes, columns = padded / kBlockBytes;
        uint8_t* const to = target.locate("destination", (columns - 1) * column_pitch + column.span(), Access::kWrite);
        if (core().is_skipping) return;

        GlobalView source = src;
        source.address += matrix * by.srcNdMatrixStride * element_bytes;
        uint8_t* const rows = scratch<uint8_t, struct Staged>(by.nValue * padded);
        for (uint64_t row = 0; row < by.nValue && bytes < padded; ++row)
            std::memset(rows + row * padded + bytes, 0, padded - bytes);
        source.read({by.nValue, bytes, uint64_t(by.srcDValue) * element_bytes}, rows, padded);
        for (uint64_t at = 0; at < columns; ++at) {
            target.after(at * column_pitch).reach("destination", column, Access::kWrite);
            for (uint64_t row = 0; row < by.nValue; ++row)
                std::memcpy(
                    to + at * column_pitch + row * column.pitch, rows + row * padded + at * kBlockBytes, kBlockBytes);
        }
    }
}

void copy_for_cube(Site site, const LocalView& dst, const LocalView& src, const Bursts& bursts, bool widens)
{
    if (src.memory == Hardware::UB && dst.memory == Hardware::L1) {
        // A vector core has no way into L1, so Ascend C has the Matmul class fetch this through global memory.
        if (enter("DataCopy", site).kind == CoreKind::kCube) return;
        if (TPosition(dst.position) != TPosition::TSCM)
            unsupported("a copy from the unified buffer to L1, except at TSCM");
        pass_flag(PIPE_V, PIPE_MTE3);
        enter("DataCopy", site, PIPE_MTE3);
    } else {
        if (!enter_cube("DataCopy", site, dst.memory == Hardware::FIXBUF ? PIPE_FIX : PIPE_MTE1)) return;
        check_memory(src, "source", Hardware::L1);
        check_memory(dst, "destination", Hardware::BIAS, widens ? Hardware::MAX : Hardware::FIXBUF);
        if (dst.memory == Hardware::FIXBUF && bursts.count > 1)
            unsupported("a blockCount over 1 into Fixpipe's buffer");
    }
    const uint64_t unit = burst_bytes(dst.memory), bytes = bursts.length * unit,
                   dst_pitch = bytes + bursts.dst_gap * unit;
    // The length is the source's, so widening writes twice as much.
    if (widens && bursts.count > 1) unsupported("a blockCount over 1 where halves become floats");
    for (uint64_t at = 0; at < bursts.count && bytes; ++at) {
        const uint8_t* from =
            read_padded(src.after(at * (bytes + bursts.src_gap * kBlockBytes)), "source", bytes, kBlockBytes);
        if (widens) {
            float* const floats = scratch<float, struct Widened>(bytes / 2);
            widen_halves(reinterpret_cast<const uint16_t*>(from), floats, bytes / 2);
            from = reinterpret_cast<const uint8_t*>(floats);
        }
        write_local(dst.after(at * dst_pitch), from, bytes << widens, unit);
    }
}

void copy_for_cube(Site site, const LocalView& dst, const LocalView& src, uint64_t bytes)
{
    const uint32_t unit = burst_bytes(dst.memory);
    copy_for_cube(site, dst, src, Bursts{1, uint32_t(bytes / unit), 0, 0});
    if (bytes % unit)
        report(
            kPartialBlock, "is misaligned: {} bytes are no multiple of {}, so a device drops the last {}",
            {bytes, unit, bytes % unit});
}

void fill_for_cube(const char* call, Site site, const LocalView& dst, Rows rows, uint32_t pattern)
{
    const bool is_l1 = dst.memory == Hardware::L1;
    if (!enter_cube(call, site, is_l1 ? PIPE_MTE2 : PIPE_MTE1)) return;
    if (!is_l1) check_memory(dst, "destination", Hardware::L0A, Hardware::L0B);
    const uint64_t unit = is_l1 ? kBlockBytes : kFractalBytes, bytes = rows.bytes * unit;
    if (rows.span() == 0) return;
    dst.locate("destination", rows.span() * unit, Access::kWrite, unit);
    uint32_t* const values = scratch<uint32_t, struct Filled>(bytes / 4);
    std::fill_n(values, bytes / 4, pattern);
    for (uint64_t at = 0; at < rows.count; ++at)
        write_local(dst.after(at * rows.pitch * unit), reinterpret_cast<const uint8_t*>(values), bytes, unit);
}

}  // namespace opgen::host
