#include "opgen/npu_dtypes.h"

#include <dlfcn.h>

#include "opgen/acl_dtypes.h"
#include "torch_npu/csrc/framework/utils/CalcuOpUtil.h"

namespace opgen {
namespace {

constexpr int kFirstNarrowFloat = 34;

// torch_npu packs two of these into each element of a tensor.
bool is_float4(const AclDtype& dtype) { return dtype.bits == 4 && dtype.code >= kFirstNarrowFloat; }

// This is torch_npu's own ConvertType. A call by name could reach a fork's function of that name, which calls us.
aclDataType acl_code(at::ScalarType dtype)
{
    static const auto convert = reinterpret_cast<aclDataType (*)(at::ScalarType)>(
        dlsym(dlopen("libtorch_npu.so", RTLD_LAZY | RTLD_NOLOAD), "_Z11ConvertTypeN3c1010ScalarTypeE"));
    TORCH_CHECK(convert != nullptr, "this torch_npu does not export ConvertType; it takes the 26.0 release or later");
    return convert(dtype);
}

// torch_npu's table, read backwards. It raises for each dtype that CANN lacks.
std::unordered_map<int, at::ScalarType> torch_dtypes()
{
    std::unordered_map<int, at::ScalarType> dtypes;
    for (int code = 0; code < static_cast<int>(at::ScalarType::Undefined); ++code) {
        try {
            dtypes.emplace(acl_code(static_cast<at::ScalarType>(code)), static_cast<at::ScalarType>(code));
        } catch (const c10::Error&) {
        }
    }
    return dtypes;
}

}  // namespace
}  // namespace opgen

namespace at_npu::native {

aclDataType OpPreparation::convert_to_acl_data_type(const at::ScalarType& dtype) { return opgen::acl_code(dtype); }

aclDataType CalcuOpUtil::ConvertToAclDataType(const at::ScalarType& dtype) { return opgen::acl_code(dtype); }

at::ScalarType OpPreparation::convert_to_scalar_type(const aclDataType code)
{
    static const auto dtypes = opgen::torch_dtypes();
    if (dtypes.count(code) != 0) {
        return dtypes.at(code);
    }
    TORCH_CHECK(code == ACL_DT_UNDEFINED || opgen::acl_dtype(code), "aclDataType:", code, " has not been supported");
    // A float that torch has no dtype for is kept in bytes.
    return code >= opgen::kFirstNarrowFloat ? at::kByte : at::ScalarType::Undefined;
}

int OpPreparation::GetAclDataTypeItemSize(aclDataType code)
{
    const auto* const dtype = opgen::acl_dtype(code);
    TORCH_CHECK(dtype != nullptr && (dtype->bits >= 8 || opgen::is_float4(*dtype)), "Unsupported acl_type:", code);
    return (dtype->bits + 7) / 8;
}

const std::string AclDataTypeToString(aclDataType code)
{
    const auto* const dtype = opgen::acl_dtype(code);
    return c10::str("ACL_", dtype == nullptr ? "DT_UNDEFINED" : dtype->acl_name);
}

}  // namespace at_npu::native

const std::string c10_npu::CustomDataTypeToString(int64_t code)
{
    const auto* const dtype = opgen::acl_dtype(code - g_toAclOffset);
    return dtype == nullptr ? "Unknown dtype"
                            : c10::str("torch_npu.", dtype->name, opgen::is_float4(*dtype) ? "fn_x2" : "");
}
