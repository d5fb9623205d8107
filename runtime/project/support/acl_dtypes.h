// The values of aclDataType, by number, since an older torch_npu has no names for the newer ones. The emulator reads
// this too, so it needs neither torch nor CANN.

#pragma once

namespace opgen {

struct AclDtype {
    int code;
    const char* acl_name;
    // torch's name, where torch has a dtype with the same elements.
    const char* name;
    int bits;
    // The value of that dtype in at::ScalarType, or -1.
    int scalar_type;
};

constexpr AclDtype kAclDtypes[] = {
    // These rows are generated from opgen's acl.rs.
    {0, "FLOAT", "float32", 32, 6},
    {1, "FLOAT16", "float16", 16, 5},
    {2, "INT8", "int8", 8, 1},
    {3, "INT32", "int32", 32, 3},
    {4, "UINT8", "uint8", 8, 0},
    {6, "INT16", "int16", 16, 2},
    {7, "UINT16", "uint16", 16, 27},
    {8, "UINT32", "uint32", 32, 28},
    {9, "INT64", "int64", 64, 4},
    {10, "UINT64", "uint64", 64, 29},
    {11, "DOUBLE", "float64", 64, 7},
    {12, "BOOL", "bool", 8, 11},
    {13, "STRING", "string", 0, -1},
    {16, "COMPLEX64", "complex64", 64, 9},
    {17, "COMPLEX128", "complex128", 128, 10},
    {27, "BF16", "bfloat16", 16, 15},
    {29, "INT4", "int4", 4, -1},
    {30, "UINT1", "uint1", 1, -1},
    {33, "COMPLEX32", "complex32", 32, 8},
    {34, "HIFLOAT8", "hifloat8", 8, -1},
    {35, "FLOAT8_E5M2", "float8_e5m2", 8, 23},
    {36, "FLOAT8_E4M3FN", "float8_e4m3fn", 8, 24},
    {37, "FLOAT8_E8M0", "float8_e8m0fnu", 8, 44},
    {38, "FLOAT6_E3M2", "float6_e3m2", 6, -1},
    {39, "FLOAT6_E2M3", "float6_e2m3", 6, -1},
    {40, "FLOAT4_E2M1", "float4_e2m1", 4, -1},
    {41, "FLOAT4_E1M2", "float4_e1m2", 4, -1},
    // The generated rows end here.
};

// Null if no dtype has the code.
inline const AclDtype* acl_dtype(long code)
{
    for (const AclDtype& dtype : kAclDtypes) {
        if (dtype.code == code) {
            return &dtype;
        }
    }
    return nullptr;
}

}  // namespace opgen
