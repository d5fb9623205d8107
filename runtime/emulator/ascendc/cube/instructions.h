// The calls of a cube core, without the types of their tensors. Each starts its call, and does nothing on a vector
// core.
#pragma once

#include <optional>

#include "../machine/memory.h"
#include "product.h"

namespace opgen::host {

// How a copy out of L0C repeats for several matrices. The source's step counts fractals, and the other elements.
struct Matrices {
    uint16_t count, src_step, dst_step;
};

// What a kernel has not set is whatever the one before left.
struct CubeRegisters {
    // The left one, and the right.
    std::optional<Image> images[2];
    uint32_t padding = ~0u, boundary = 0;
    uint8_t unfoldings = 1;

    bool rounds_to_hf32 = false, hf32_ties_go_to_zero = false;

    std::optional<Matrices> matrices;
    std::optional<uint64_t> quantizer;
    LocalView quantizers;
};

CubeRegisters& cube_registers();

// `bits` is the width of an element.
void load_fractals(
    Site site, const LocalView& dst, const LocalView& src, const AscendC::LoadData2DParams& by, uint32_t bits);
void load_fractals(Site site, const LocalView& dst, const GlobalView& src, const AscendC::LoadData2DParams& by);
void load_transposed(
    Site site, const LocalView& dst, const LocalView& src, const AscendC::LoadData2dTransposeParams& by, uint32_t bits);
void load_unfolded(Site site, const LocalView& dst, const LocalView& src, const Unfolding& by, uint32_t bits);
void load_sparse(
    Site site,
    const LocalView& dst,
    const LocalView& src,
    const LocalView& places,
    const AscendC::LoadData2DParams& by);

// `rows` counts what the destination takes at a time, and `pattern` has the value twice if that has 16 bits.
void fill_for_cube(const char* call, Site site, const LocalView& dst, Rows rows, uint32_t pattern);

struct Product {
    const LocalView &sums, &left, &right;
    // kOther if the three dtypes do not go together.
    Element operands;
    const LocalView* bias = nullptr;
    bool is_sparse = false;
};

void multiply_fractals(Site site, const Product& product, const AscendC::MmadParams& by);

// Where sums go: to one of the two views.
struct Outlet {
    Outlet(const GlobalView& view) : global(view) {}
    Outlet(const LocalView& view) : local(view) {}

    std::optional<GlobalView> global;
    LocalView local;
};

struct Drain {
    Outlet dst;
    const LocalView& src;
    Element to, from;
};

// `quantizers` are in L1. Without them, a mode that has one for each column takes those of the registers.
void fixpipe(
    Site site,
    const Drain& drain,
    const AscendC::FixpipeParamsV220& by,
    AscendC::CO2Layout layout,
    const LocalView* quantizers);
void copy_sums(Site site, const Drain& drain, const AscendC::DataCopyCO12DstParams& by);
void clear_unit_flags();

}  // namespace opgen::host
