// What a report advises, to make the call under way wait for an earlier one.
#pragma once

#include "../machine/block.h"

namespace opgen::host {

inline std::string cure(const Block& block, const Touch& earlier)
{
    constexpr const char* kNames[kPipes] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "FIX"};
    const pipe_t from = earlier.call.pipe, to = block.call.pipe;
    if (block_of(earlier.core) != block.block)
        return block.team.cubes && block.team.vectors ? "SyncAll<false>" : "SyncAll";
    if (earlier.core != block.id) return filled("CrossCoreSetFlag on PIPE_{} and CrossCoreWaitFlag", {kNames[from]});
    if (from == to) return filled("PipeBarrier<PIPE_{}>", {kNames[from]});
    return filled("SetFlag and WaitFlag of HardEvent::{}_{}", {kNames[from], kNames[to]});
}

inline std::string advice(const Block& block, const Touch& earlier)
{
    return filled("put {} between them", {cure(block, earlier).c_str()});
}

inline std::string with_advice(const Finding& finding, const std::string& what, const std::string& advice)
{
    return what + (finding.kind == &kPaddingRead ? "; unless the end of that read is spare, " : "; ") + advice;
}

}  // namespace opgen::host
