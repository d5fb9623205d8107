// What DataCopy does when one end is in a cube core's memory.
#pragma once

#include "../machine/memory.h"

namespace AscendC {

// NZ cuts a matrix into columns one block wide. The strides of C0 and N are in blocks, and the others in elements.
struct Nd2NzParams {
    Nd2NzParams() = default;
    Nd2NzParams(
        uint16_t matrices,
        uint16_t rows,
        uint16_t columns,
        uint16_t src_matrix,
        uint16_t src_row,
        uint16_t dst_column,
        uint16_t dst_row,
        uint16_t dst_matrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(src_matrix),
          srcDValue(src_row),
          dstNzC0Stride(dst_column),
          dstNzNStride(dst_row),
          dstNzMatrixStride(dst_matrix)
    {
    }

    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

}  // namespace AscendC

namespace opgen::host {

// Of the local memories, only the unified buffer and L1 exchange data with global memory as it is.
void check_reaches_global(const LocalView& view, const char* role);

void copy_as_columns(
    const LocalView& dst, const GlobalView& src, const AscendC::Nd2NzParams& by, uint32_t element_bytes);

// The length and the destination's gap count what the destination takes at a time, and the source's gap counts blocks.
struct Bursts {
    uint32_t count, length, src_gap, dst_gap;
};

// These start the call, since its pipe depends on the memories. `widens` turns halves into floats.
void copy_for_cube(Site site, const LocalView& dst, const LocalView& src, const Bursts& bursts, bool widens = false);
void copy_for_cube(Site site, const LocalView& dst, const LocalView& src, uint64_t bytes);

}  // namespace opgen::host
