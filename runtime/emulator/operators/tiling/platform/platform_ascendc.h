// What a tiling function asks about the chip. The figures are those of one chip of each family.

#pragma once

#include "opgen_core.h"
#include "platform/soc_spec.h"
#include "register/op_def_registry.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_93,
    ASCEND910_95 = ASCEND950,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos*) {}

    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const { return opgen::host::kIs310P ? 8 : 48; }
    uint32_t GetCoreNumAic() const { return opgen::host::kIs310P ? 8 : 24; }
    uint32_t GetLibApiWorkSpaceSize() const { return opgen::host::kSystemWorkspaceBytes; }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(__NPU_ARCH__); }

    SocVersion GetSocVersion() const
    {
        using namespace opgen::host;
        return kIs310P ? SocVersion::ASCEND310P : kIs950 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
    }

    // But for the unified buffer, these are an A2's on every chip: a vector kernel has no use of them.
    void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const
    {
        constexpr uint64_t kBytes[] = {64 << 10, 64 << 10, 128 << 10, 512 << 10, 192 << 20, opgen::host::kLocalBytes};
        bytes = kBytes[static_cast<int>(memory)];
    }
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance()
    {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }
};

}  // namespace platform_ascendc
