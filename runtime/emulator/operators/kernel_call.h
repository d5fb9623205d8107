// One launch, as it passes from an operator's entry to a build of its kernel.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "opgen/memory.h"

namespace opgen::host {

struct KernelCall {
    uint32_t blocks = 0;
    uint64_t tiling_key = 0;
    std::vector<uint8_t> tiling;
    bool is_deterministic = false;
    // What the kernel is given for each operand and for the workspace, and the memory behind those.
    std::vector<void*> addresses;
    std::vector<Memory> memory;
    // A dynamic operand's address is one of these.
    std::vector<std::vector<uint64_t>> lists;
    std::vector<std::unique_ptr<std::string>> names;
    // The memory of each ValueDepend input, and of each contiguous copy.
    std::vector<std::shared_ptr<const void>> values;
};

using RunKernel = int (*)(const std::shared_ptr<KernelCall>& call, void* stream);

}  // namespace opgen::host
