// What is behind the handles that an aclnn call takes. They are plain values, so that a kernel can keep
// copies for as long as a captured graph needs them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace opgen_host {

// aclDataType.
enum class DataType : int {};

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
