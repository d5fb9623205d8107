#include "opgen/npu_dtypes.h"

#include <dlfcn.h>

#include "torch_npu/csrc/framework/utils/CalcuOpUtil.h"

namespace opgen {
namespace {

struct AclDtype {
    int code;
    const char* acl_name;
    const char* python_name;
    // Zero where torch_npu knows none.
    int item_size;
};

// By number, since an older torch_npu has no names for the newer ones.
constexpr AclDtype kAclDtypes[] = {
    {0, "FLOAT", "float32", 4},
    {1, "FLOAT16", "float16", 2},
    {2, "INT8", "int8", 1},
    {3, "INT32", "int32", 4},
    {4, "UINT8", "uint8", 1},
    {6, "INT16", "int16", 2},
    {7, "UINT16", "uint16", 2},
    {8, "UINT32", "uint32", 4},
    {9, "INT64", "int64", 8},
    {10, "UINT64", "uint64", 8},
    {11, "DOUBLE", "float64", 8},
    {12, "BOOL", "bool", 1},
    {13, "STRING", "string", 0},
    {16, "COMPLEX64", "complex64", 8},
    {17, "COMPLEX128", "complex128", 16},
    {27, "BF16", "bfloat16", 2},
    {29, "INT4", "int4", 0},
    {30, "UINT1", "uint1", 0},
    {33, "COMPLEX32", "complex32", 4},
    {34, "HIFLOAT8", "hifloat8", 1},
    {35, "FLOAT8_E5M2", "float8_e5m2", 1},
    {36, "FLOAT8_E4M3FN", "float8_e4m3fn", 1},
    {37, "FLOAT8_E8M0", "float8_e8m0fnu", 1},
    {38, "FLOAT6_E3M2", "float6_e3m2", 0},
    {39, "FLOAT6_E2M3", "float6_e2m3", 0},
    {40, "FLOAT4_E2M1", "float4_e2m1fn_x2", 1},
    {41, "FLOAT4_E1M2", "float4_e1m2fn_x2", 1},
};
constexpr int kFirstNarrowFloat = 34;

const AclDtype* acl_dtype(int64_t code)
{
    const auto is_it = [&](const AclDtype& dtype) { return dtype.code == code; };
    const AclDtype* const found = std::find_if(std::begin(kAclDtypes), std::end(kAclDtypes), is_it);
    return found == std::end(kAclDtypes) ? nullptr : found;
}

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
    TORCH_CHECK(dtype != nullptr && dtype->item_size > 0, "Unsupported acl_type:", code);
    return dtype->item_size;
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
    return dtype == nullptr ? "Unknown dtype" : c10::str("torch_npu.", dtype->python_name);
}
