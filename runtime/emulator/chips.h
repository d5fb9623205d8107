// The chips that the emulator stands in for. Each has the figures of one chip of its family.
#pragma once

#include <cstdint>
#include <string_view>

namespace opgen::host {

struct Chip {
    // The first row whose prefix starts a chip's name is that chip's.
    std::string_view prefix;
    // Zero if bisheng does not compile for it.
    int arch;
    // A coupled chip's cube cores have a vector unit too, and those run a vector kernel.
    bool is_coupled;
    uint32_t cube_cores, vector_cores;
    uint32_t ub_bytes, l0c_bytes, l1_bytes, l2_bytes, system_workspace_bytes;
};

constexpr Chip kChips[] = {
    // These rows are generated from opgen's soc.rs.
    {"Ascend910_93", 2201, false, 24, 48, 192 << 10, 128 << 10, 512 << 10, 192 << 20, 16 << 20},
    {"Ascend910_95", 3510, false, 36, 72, 248 << 10, 256 << 10, 512 << 10, 128 << 20, 16 << 20},
    {"Ascend910B", 2201, false, 24, 48, 192 << 10, 128 << 10, 512 << 10, 192 << 20, 16 << 20},
    {"Ascend310P", 2002, true, 8, 7, 256 << 10, 256 << 10, 1024 << 10, 16 << 20, 2 << 20},
    {"Ascend310B", 0, true, 1, 1, 248 << 10, 128 << 10, 1024 << 10, 4 << 20, 16 << 20},
    {"Ascend950", 3510, false, 36, 72, 248 << 10, 256 << 10, 512 << 10, 128 << 20, 16 << 20},
    {"Ascend910", 0, true, 32, 0, 256 << 10, 256 << 10, 1024 << 10, 32 << 20, 16 << 20},
    // The generated rows end here.
};

// It is torch_npu that refuses a name which it does not know, so any row will do for one.
constexpr const Chip& chip_named(std::string_view name)
{
    for (const Chip& chip : kChips) {
        if (name.substr(0, chip.prefix.size()) == chip.prefix) return chip;
    }
    return kChips[0];
}

constexpr const Chip& chip_of_arch(int arch)
{
    const Chip* chip = kChips;
    while (chip->arch != arch) ++chip;
    return *chip;
}

}  // namespace opgen::host
