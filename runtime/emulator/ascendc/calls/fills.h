// Fills of global memory. A device fills the unified buffer from where InitBuffer has got to, and copies that out, so
// the buffers that a kernel makes afterwards are not free until those copies end.
#pragma once

#include "lanes.h"
#include "pipes.h"

namespace opgen::host {

// `most` is how many bytes of the unified buffer the call fills, whatever its count.
template <typename T>
void fill_global(const char* call, Site site, const GlobalTensor<T>& dst, uint64_t count, T value, uint32_t most)
{
    if (kIsCubeSide) return;
    const std::vector<T> row(most / sizeof(T), value);
    const auto* const values = reinterpret_cast<const uint8_t*>(row.data());
    const LocalView rest = stack_buffer().view;
    const uint64_t staged = std::min(rest.bytes, most);

    uint8_t* const stage = enter(call, site, PIPE_V).memory(Hardware::UB).data + rest.start;
    touch(stage, staged, Access::kWrite, values);
    std::memcpy(stage, values, staged);
    pass_flag(PIPE_V, PIPE_MTE3);

    enter(call, site, PIPE_MTE3);
    touch(stage, std::min(staged, count * sizeof(T)), Access::kRead);
    const uint64_t tail = count % row.size();
    dst.view().write({count / row.size(), most, most}, values);
    dst[count - tail].view().write({1, tail * sizeof(T), 0}, values);
}

}  // namespace opgen::host

namespace AscendC {

// Unlike the others, it does not wait for its copies to end.
template <typename T>
void InitOutput(const GlobalTensor<T>& dst, uint64_t count, T value = 0, OPGEN_SITE)
{
    emu::fill_global("InitOutput", site, dst, count, value, MAX_REPEAT_TIMES * emu::kBlockBytes);
}

#define OPGEN_FILL(name)                                                                        \
    template <typename T>                                                                       \
    void name(const GlobalTensor<T>& dst, uint64_t count, T value, OPGEN_SITE)                  \
    {                                                                                           \
        emu::fill_global(#name, site, dst, count, value, MAX_REPEAT_TIMES * emu::kRepeatBytes); \
        emu::barrier(PIPE_MTE3);                                                                \
    }

OPGEN_FILL(Fill)
OPGEN_FILL(InitGlobalMemory)
#undef OPGEN_FILL

}  // namespace AscendC
