#include "unit.h"

#include <cstring>
#include <functional>

#include "../machine/block.h"

namespace opgen::host {

// host_kernel.py writes this table. It has each kernel's vector side and then its cube side, and ends in null.
extern "C" void* const opgen_kernel_sides[];

void* cube_side_of(void* kernel)
{
    for (void* const* sides = opgen_kernel_sides; *sides; sides += 2) {
        if (sides[0] == kernel) return sides[1];
    }
    enter("A kernel for a cube core", Site(nullptr, 0));
    unsupported("it is not defined for both kinds of core");
}

CubeUnit& cube_unit()
{
    Block& block = running_block();
    if (!block.cube) {
        block.cube = std::make_shared<CubeUnit>();
        block.cube->unit_flags.resize(block.memory(Hardware::L0C).bytes / kSumFractalBytes);
    }
    return *block.cube;
}

CubeRegisters& cube_registers() { return cube_unit().registers; }

bool enter_cube(const char* call, Site site, pipe_t pipe)
{
    const Core& state = enter(call, site, pipe);
    if (!state.team.cubes) fault("does nothing, since the kernel's type gives it no cube core");
    return state.kind == CoreKind::kCube;
}

void check_memory(const LocalView& view, const char* role, Hardware wanted, Hardware other)
{
    if (view.slot == LocalView::kUnset) fault("is given as its {} a LocalTensor that was never given memory", role);
    if (view.memory == wanted || view.memory == other) return;
    fault(
        "is given its {} in {}, and takes it in {}{}{}", role, kMemoryNames[int(view.memory)],
        kMemoryNames[int(wanted)], other == Hardware::MAX ? "" : " or ",
        other == Hardware::MAX ? "" : kMemoryNames[int(other)]);
}

LocalView sums_in(const LocalView& view, const char* role)
{
    if (view.slot != LocalView::kUnset) return check_memory(view, role, Hardware::L0C), view;
    return {0, core().memory(Hardware::L0C).bytes, view.offset, LocalView::kNoSlot, 0, Hardware::L0C};
}

const uint8_t* read_padded(const LocalView& view, const char* role, uint64_t bytes, uint32_t alignment, bool is_first)
{
    const uint8_t* const data = view.locate(role, bytes, Access::kRead, alignment);
    touch_padded(data, bytes, is_first ? kBlockBytes : 0);
    return data;
}

void write_local(const LocalView& view, const uint8_t* values, uint64_t bytes, uint32_t alignment)
{
    uint8_t* const data = view.locate("destination", bytes, Access::kWrite, alignment);
    touch(data, bytes, Access::kWrite, values);
    std::memmove(data, values, bytes);
}

void pass_unit_flags(uint8_t mode, const uint8_t* sums, uint64_t bytes)
{
    if (mode == 0) return;
    if (mode != 2 && mode != 3) fault("is given a unitFlag of {}; it takes 0, 2 or 3", mode);
    const Core& state = core();
    const pipe_t pipe = state.call.pipe;
    const bool fills = pipe == PIPE_M;
    const uint64_t start = sums - state.memory(Hardware::L0C).data;
    UnitFlag* const first = cube_unit().unit_flags.data() + start / kSumFractalBytes;
    UnitFlag* const end = cube_unit().unit_flags.data() + units(start + bytes, kSumFractalBytes);
    Clock awaited;
    for (const UnitFlag* flag = first; flag != end; ++flag) {
        if (flag->is_full != fills) {
            join(awaited, flag->handed_over);
            continue;
        }
        report(
            kUnbalanced, "would wait for ever on its unitFlag: no {} with a unitFlag of 3 has {} byte {} of L0C",
            {fills ? "Fixpipe" : "Mmad", fills ? "emptied" : "filled",
             (flag - cube_unit().unit_flags.data()) * kSumFractalBytes});
        break;
    }
    acquire(pipe, awaited);
    if (mode == 3) std::fill(first, end, UnitFlag{fills, release(pipe)});
    const auto& flags = cube_unit().unit_flags;
    const bool has_full = std::any_of(flags.begin(), flags.end(), std::mem_fn(&UnitFlag::is_full));
    running_block().held_sums = has_full ? std::optional(state.call) : std::nullopt;
}

void clear_unit_flags()
{
    for (UnitFlag& flag : cube_unit().unit_flags) flag.is_full = false;
    running_block().held_sums.reset();
}

}  // namespace opgen::host
