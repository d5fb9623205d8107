// What a tiling function asks about the chip.

#pragma once

#include "calls/chip.h"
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
    static constexpr const opgen::host::Chip& kChip = opgen::host::kChip;

public:
    explicit PlatformAscendC(fe::PlatFormInfos*) {}

    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const { return kChip.is_coupled ? kChip.cube_cores : kChip.vector_cores; }
    uint32_t GetCoreNumAic() const { return kChip.cube_cores; }
    uint32_t GetLibApiWorkSpaceSize() const { return kChip.system_workspace_bytes; }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(__NPU_ARCH__); }

    // How many blocks give `slices` vector cores, where each cube core brings its share of those. It is 0 for too many.
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        if (kChip.is_coupled || cubes == 0 || cubes > vectors) return slices;
        const uint32_t ratio = vectors / cubes, blocks = (slices + ratio - 1) / ratio;
        return blocks * ratio > vectors ? 0 : blocks;
    }

    SocVersion GetSocVersion() const
    {
        using namespace opgen::host;
        return kIs310P ? SocVersion::ASCEND310P : kIs950 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
    }

    // L0A and L0B are the same on every chip.
    void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const
    {
        constexpr uint64_t kBytes[] = {64 << 10,       64 << 10,       kChip.l0c_bytes,
                                       kChip.l1_bytes, kChip.l2_bytes, kChip.ub_bytes};
        bytes = kBytes[static_cast<int>(memory)];
    }
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* /*soc*/ = nullptr)
    {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }
};

}  // namespace platform_ascendc
