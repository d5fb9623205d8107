// What is behind the handles that an aclnn call takes. They are plain values, so that a kernel can keep
// copies for as long as a captured graph needs them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace opgen_host {

// aclDataType.
enum class DataType : int {
    Float = 0,
    Half = 1,
    Int8 = 2,
    Int32 = 3,
    UInt8 = 4,
    Int16 = 6,
    UInt16 = 7,
    UInt32 = 8,
    Int64 = 9,
    UInt64 = 10,
    Double = 11,
    Bool = 12,
    Complex64 = 16,
    Complex128 = 17,
    BFloat16 = 27,
    Float8E5M2 = 35,
    Float8E4M3FN = 36,
    Float8E8M0 = 37,
};

struct TensorHandle {
    std::vector<int64_t> sizes, strides;
    // In elements, from `storage`.
    int64_t offset;
    DataType type;
    int format;
    void* storage;
    // What aclGetViewShape reports. Copies share it, because a kernel whose result's shape depends on the
    // data learns that shape only as it runs.
    std::shared_ptr<std::vector<int64_t>> result_sizes;
};

struct ScalarHandle {
    DataType type;
    alignas(16) unsigned char bytes[16];
};

// A list owns its elements, which may be null.
using TensorListHandle = std::vector<std::unique_ptr<const TensorHandle>>;
using ScalarListHandle = std::vector<std::unique_ptr<const ScalarHandle>>;

}  // namespace opgen_host
