// What adapters ask torch_npu about the chip's features and the user's options, and what it does not export.

#include "opgen/npu_machine.h"
#include "opgen/soc.h"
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

bool is_older_than_910b() { return c10_npu::GetSocVersion() < c10_npu::SocVersion::Ascend910B1; }

}  // namespace
}  // namespace opgen::fork

OPGEN_EXPORT void opgen_read_options_with(opgen::fork::OptionReader reader) { opgen::fork::option_reader = reader; }

bool check_aclnn_kernel_available(std::string name)
{
    return GetOpApiFuncAddr(name.c_str()) != nullptr &&
           GetOpApiFuncAddr((name + "GetWorkspaceSize").c_str()) != nullptr;
}

namespace c10_npu {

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
