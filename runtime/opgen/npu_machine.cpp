#include "opgen/npu_machine.h"

#include <array>
#include <cstdio>
#include <vector>

#include "opgen/soc.h"

namespace opgen {
namespace {

// Orders versions such as 8.3.RC1, 8.5.0.alpha003 and 8.5.0: a candidate or a preview comes before its release.
std::array<int, 5> version_order(const std::string& version)
{
    std::array<int, 5> order{};
    auto& [major, minor, is_release, number, is_final] = order;
    char rest[2] = {};
    int read = std::sscanf(version.c_str(), "%d.%d.%d%1s", &major, &minor, &number, rest);
    is_release = read >= 3;
    if (!is_release) {
        read = std::sscanf(version.c_str(), "%d.%d.RC%d%1s", &major, &minor, &number, rest);
    }
    is_final = read == 3;
    return order;
}

}  // namespace
}  // namespace opgen

bool IsGteCANNVersion(const std::string version, const std::string module)
{
    return opgen::version_order(GetCANNVersion(module)) >= opgen::version_order(version);
}

namespace c10_npu {

const SocVersion& GetSocVersion()
{
    static const SocVersion version = [] {
        // The chips of a series are numbered on from its first. An older torch_npu has no names for the newer ones.
        const std::pair<int, std::vector<std::string>> series[] = {
            {100, {"910PremiumA", "910ProA", "910A", "910ProB", "910B"}},
            {200, {"310P1", "310P2", "310P3", "310P4", "310P5", "310P7"}},
            {220, {"910B1", "910B2", "910B2C", "910B3", "910B4", "910B4-1"}},
            {240, {"310B1", "310B2", "310B3", "310B4"}},
            {250, {"910_9391", "910_9392", "910_9381", "910_9382", "910_9372", "910_9362", "910_9363"}},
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
