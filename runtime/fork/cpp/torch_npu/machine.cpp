// What adapters ask torch_npu about the chip, CANN and the user's options, and what it does not export.

#include <cstdio>

#include "opgen/soc.h"
#include "torch_npu/csrc/core/npu/GetCANNInfo.h"
#include "torch_npu/csrc/framework/interface/EnvVariables.h"

namespace opgen::fork {
namespace {

// Only Python can read torch_npu's options. This writes one's value, which is empty if it is not set.
using OptionReader = void (*)(const char* name, char* value, size_t capacity);
OptionReader option_reader = nullptr;

std::string option(const char* name, const char* otherwise)
{
    char value[64] = {};
    if (option_reader != nullptr) {
        option_reader(name, value, sizeof(value));
    }
    return value[0] == '\0' ? otherwise : value;
}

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

bool is_older_than_910b() { return c10_npu::GetSocVersion() < c10_npu::SocVersion::Ascend910B1; }

}  // namespace
}  // namespace opgen::fork

OPGEN_EXPORT void opgen_read_options_with(opgen::fork::OptionReader reader) { opgen::fork::option_reader = reader; }

bool check_aclnn_kernel_available(std::string name)
{
    return GetOpApiFuncAddr(name.c_str()) != nullptr &&
           GetOpApiFuncAddr((name + "GetWorkspaceSize").c_str()) != nullptr;
}

bool IsGteCANNVersion(const std::string version, const std::string module)
{
    return opgen::fork::version_order(GetCANNVersion(module)) >= opgen::fork::version_order(version);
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
bool IsBF16Supported() { return !opgen::fork::is_older_than_910b(); }
bool IsSupportInfNan() { return IsBF16Supported() && opgen::soc() != "ascend310b"; }

}  // namespace c10_npu

namespace at_npu::native::env {

using opgen::fork::option;

bool CheckJitDisable()
{
    const std::string initial = option("jitCompileInit", opgen::fork::is_older_than_910b() ? "enable" : "disable");
    return option("jitCompile", initial.c_str()) == "disable";
}

bool IsAllowFP32ToFP16()
{
    const std::string mode = option("ACL_PRECISION_MODE", "");
    return mode == "allow_fp32_to_fp16" || (mode != "must_keep_origin_dtype" && opgen::fork::is_older_than_910b());
}

bool CheckBmmV2Enable() { return option("bmmv2_enable", "0") == "1"; }
bool CheckCompatibleImpl() { return option("TORCH_NPU_USE_COMPATIBLE_IMPL", "0") == "1"; }
bool CheckForbidInternalFormat() { return option("ALLOW_INTERNAL_FORMAT", "enable") == "disable"; }
bool CheckMmBmmNDDisable() { return option("MM_BMM_ND_ENABLE", "enable") == "disable"; }
bool IsAllowConvHF32() { return option("ALLOW_CONV_HF32", "enable") != "disable"; }
bool IsAllowMatmulHF32() { return option("ALLOW_MATMUL_HF32", "disable") == "enable"; }

}  // namespace at_npu::native::env

int8_t at_npu::native::OpPreparation::get_cube_math_type()
{
    const std::string chosen = opgen::fork::option("CUBE_MATH_TYPE", "");
    return chosen.size() == 1 && chosen >= "0" && chosen <= "4" ? chosen[0] - '0' : -1;
}

int8_t at_npu::native::OpPreparation::get_cube_math_type(bool allows_hf32)
{
    enum : int8_t { kKeepDtype, kAllowLowerPrecision, kUseFp16, kUseHf32 };
    if (env::IsAllowFP32ToFP16()) {
        return allows_hf32 ? kAllowLowerPrecision : kUseFp16;
    }
    return allows_hf32 ? kUseHf32 : kKeepDtype;
}
