// Short forms of the questions about the chip.

#pragma once

#include "op_common/log/log.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

inline uint32_t GetAivCoreNum(const void*) { return platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAiv(); }
inline uint32_t GetAicCoreNum(const void*) { return platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAic(); }
inline uint32_t GetWorkspaceSize(const void*) { return opgen::host::kChip.system_workspace_bytes; }
inline uint32_t GetUbSize(const void*) { return opgen::host::kChip.ub_bytes; }
inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetCacheLineSize(const void*) { return 256; }

}  // namespace Ops::Base
