// What a tiling function asks about the chip. The core counts are those of one chip of each family.

#pragma once

#include "opgen_core.h"
#include "register/op_def_registry.h"

namespace platform_ascendc {

enum class CoreMemType { UB };

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos*) {}

    uint32_t GetCoreNum() const { return __NPU_ARCH__ == 2002 ? 8 : 48; }
    uint32_t GetCoreNumAiv() const { return GetCoreNum(); }
    void GetCoreMemSize(CoreMemType, uint64_t& bytes) const { bytes = opgen::host::kLocalBytes; }
    uint32_t GetLibApiWorkSpaceSize() const { return opgen::host::kSystemWorkspaceBytes; }
};

}  // namespace platform_ascendc
