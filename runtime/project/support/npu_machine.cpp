#include "opgen/npu_machine.h"

#include <vector>

#include "opgen/cann_version.h"
#include "opgen/soc.h"

bool IsGteCANNVersion(const std::string version, const std::string module)
{
    return opgen::CannVersion(GetCANNVersion(module)).is_at_least(opgen::CannVersion(version));
}

namespace c10_npu {

const SocVersion& GetSocVersion()
{
    static const SocVersion version = [] {
        // The chips of a series are numbered on from its first. An older torch_npu has no names for the newer ones.
        const std::pair<int, std::vector<std::string>> series[] = {
            // These rows are generated from opgen's soc.rs.
            {100, {"910PremiumA", "910ProA", "910A", "910ProB", "910B"}},
            {200, {"310P1", "310P2", "310P3", "310P4", "310P5", "310P7"}},
            {220, {"910B1", "910B2", "910B2C", "910B3", "910B4", "910B4-1"}},
            {240, {"310B1", "310B2", "310B3", "310B4"}},
            {250, {"910_9391", "910_9392", "910_9381", "910_9382", "910_9372", "910_9362", "910_9363"}},
            // The generated rows end here.
        };
        for (const auto& [first, chips] : series) {
            for (size_t place = 0; place < chips.size(); ++place) {
                if (opgen::chip() == "Ascend" + chips[place]) {
                    return static_cast<SocVersion>(first + place);
                }
            }
        }
        TORCH_CHECK(opgen::soc() == "ascend950", "opgen does not know the chip ", opgen::chip());
        return static_cast<SocVersion>(260);
    }();
    return version;
}

bool IsAclnnOnly() { return opgen::soc() == "ascend950"; }

}  // namespace c10_npu
