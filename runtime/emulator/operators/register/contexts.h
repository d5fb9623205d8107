// The contexts that inference and tiling functions get, with the calls that most of them make.

#pragma once

// CANN's headers bring these, and projects count on it.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/ge_error_codes.h"
#include "graph/types.h"
#include "graph/utils/type_utils.h"
#include "securec.h"

namespace fe {

// platform_ascendc has the answers. This only has to be there.
struct PlatFormInfos {
    static PlatFormInfos* host()
    {
        static PlatFormInfos only;
        return &only;
    }
};

}  // namespace fe

namespace gert {

struct Shape {
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    std::vector<int64_t> dims;

    Shape() = default;
    Shape(std::initializer_list<int64_t> given) : dims(given) {}

    size_t GetDimNum() const { return dims.size(); }
    int64_t GetDim(size_t at) const { return at < dims.size() ? dims[at] : kInvalidDimValue; }
    int64_t operator[](size_t at) const { return dims.at(at); }
    int64_t& operator[](size_t at) { return dims.at(at); }
    void SetDimNum(size_t count) { dims.resize(count); }
    void SetDim(size_t at, int64_t dim)
    {
        if (at < kMaxDimNum) dims.resize(std::max(dims.size(), at + 1)), dims[at] = dim;
    }
    void SetScalar() { dims.clear(); }
    bool IsScalar() const { return dims.empty(); }
    bool operator==(const Shape& other) const { return dims == other.dims; }
    bool operator!=(const Shape& other) const { return dims != other.dims; }
    Shape& AppendDim(int64_t dim) { return dims.push_back(dim), *this; }

    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (const int64_t dim : dims) size *= dim;
        return size;
    }
};

struct ExpandDimsType {};

struct StorageFormat {
    ge::Format origin = ge::FORMAT_ND, storage = ge::FORMAT_ND;

    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, ExpandDimsType) : origin(origin), storage(storage) {}
};

struct StorageShape {
    Shape origin_shape, shape;

    StorageShape() = default;
    StorageShape(const Shape& origin, const Shape& storage) : origin_shape(origin), shape(storage) {}

    const Shape& GetStorageShape() const { return shape; }
    const Shape& GetOriginShape() const { return origin_shape; }
    const Shape& GetShape() const { return origin_shape; }
};

// It also serves as a tensor's description. A binding may make its own, to call a tiling function by itself.
struct Tensor : StorageShape {
    StorageFormat format;
    ge::DataType type = ge::DT_FLOAT;
    // Only a ValueDepend input has data that the host may read.
    const void* values = nullptr;

    Tensor() = default;
    Tensor(const StorageShape& shapes, StorageFormat format, ge::DataType type)
        : StorageShape(shapes), format(format), type(type)
    {
    }

    void SetDataType(ge::DataType given) { type = given; }
    void SetOriginFormat(ge::Format given) { format.origin = given; }
    void SetStorageFormat(ge::Format given) { format.storage = given; }

    template <class Item>
    const Item* GetData() const
    {
        return static_cast<const Item*>(values);
    }

    const void* GetAddr() const { return values; }
    const StorageShape& GetShape() const { return *this; }
    int64_t GetShapeSize() const { return shape.GetShapeSize(); }
    ge::DataType GetDataType() const { return type; }
    ge::Format GetStorageFormat() const { return format.storage; }
    ge::Format GetOriginFormat() const { return format.origin; }
};
using CompileTimeTensorDesc = Tensor;

struct ContinuousVector {
    std::shared_ptr<const void> items;
    size_t size;

    const void* GetData() const { return items.get(); }
    size_t GetSize() const { return size; }
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(items.get()); }
};

struct RuntimeAttrs {
    std::vector<std::shared_ptr<const void>> values;

    template <class T>
    const T* GetAttrPointer(size_t at) const
    {
        return at < values.size() ? static_cast<const T*>(values[at].get()) : nullptr;
    }

    size_t GetAttrNum() const { return values.size(); }
    const int64_t* GetInt(size_t at) const { return GetAttrPointer<int64_t>(at); }
    const float* GetFloat(size_t at) const { return GetAttrPointer<float>(at); }
    const bool* GetBool(size_t at) const { return GetAttrPointer<bool>(at); }
    const char* GetStr(size_t at) const { return GetAttrPointer<char>(at); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t at) const
    {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(at);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t at) const
    {
        return GetAttrPointer<TypedContinuousVector<float>>(at);
    }
};

// The tensors of one input or output. Under aclnn, a list takes a plain index for each, and any other operand takes
// one even if it is absent.
struct Operand : std::vector<Tensor> {
    using vector::vector;
    bool is_list = false;

    size_t indexes() const { return is_list ? size() : 1; }
};

struct ExtendedKernelContext {
    using Operands = std::vector<Operand>;
    const char* op_type;
    Operands inputs, outputs;
    RuntimeAttrs attributes;

    const char* GetNodeType() const { return op_type; }
    const char* GetNodeName() const { return op_type; }
    size_t GetComputeNodeInputNum() const { return count(inputs); }
    size_t GetComputeNodeOutputNum() const { return count(outputs); }
    // It is its own description of the node.
    const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
    size_t GetInputsNum() const { return count(inputs); }
    size_t GetOutputsNum() const { return count(outputs); }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }
    const Tensor* GetInputDesc(size_t at) const { return nth(inputs, at, &kUndescribed); }
    const Tensor* GetOutputDesc(size_t at) const { return nth(outputs, at, &kUndescribed); }
    const Tensor* GetRequiredInputDesc(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const Tensor* GetOptionalInputDesc(size_t input) const { return GetDynamicInputDesc(input, 0); }

    const Tensor* GetDynamicInputDesc(size_t input, size_t at) const
    {
        return input < inputs.size() && at < inputs[input].size() ? &inputs[input][at] : nullptr;
    }

    static size_t count(const Operands& operands)
    {
        size_t total = 0;
        for (const auto& tensors : operands) total += tensors.indexes();
        return total;
    }

    static const Tensor* nth(const Operands& operands, size_t at, const Tensor* if_absent = nullptr)
    {
        for (const Operand& tensors : operands) {
            if (at < tensors.indexes()) return tensors.empty() ? if_absent : &tensors[at];
            at -= tensors.indexes();
        }
        return nullptr;
    }

    // aclnn keeps a description for an absent operand, and does not fill it in.
    static inline const Tensor kUndescribed{{}, {}, ge::DT_UNDEFINED};
};

struct InferShapeContext : ExtendedKernelContext {
    static const Shape* shape_of(const Tensor* tensor) { return tensor ? &tensor->shape : nullptr; }

    const Shape* GetInputShape(size_t at) const { return shape_of(nth(inputs, at)); }
    const Shape* GetRequiredInputShape(size_t input) const { return GetDynamicInputShape(input, 0); }
    const Shape* GetOptionalInputShape(size_t input) const { return GetDynamicInputShape(input, 0); }
    const Shape* GetDynamicInputShape(size_t input, size_t at) const
    {
        return shape_of(GetDynamicInputDesc(input, at));
    }
    const Tensor* GetInputTensor(size_t at) const { return nth(inputs, at); }
    const Tensor* GetOptionalInputTensor(size_t input) const { return GetDynamicInputDesc(input, 0); }
    Shape* GetOutputShape(size_t at) { return outputs.at(at).empty() ? nullptr : &outputs[at][0].shape; }
};

struct InferDataTypeContext : ExtendedKernelContext {
    static ge::DataType type_of(const Tensor* tensor) { return tensor ? tensor->type : ge::DT_UNDEFINED; }

    ge::DataType GetInputDataType(size_t at) const { return type_of(GetInputDesc(at)); }
    ge::DataType GetOutputDataType(size_t at) const { return type_of(GetOutputDesc(at)); }
    ge::DataType GetRequiredInputDataType(size_t input) const { return GetDynamicInputDataType(input, 0); }
    ge::DataType GetOptionalInputDataType(size_t input) const { return GetDynamicInputDataType(input, 0); }
    ge::DataType GetDynamicInputDataType(size_t input, size_t at) const
    {
        return type_of(GetDynamicInputDesc(input, at));
    }

    ge::graphStatus SetOutputDataType(size_t at, ge::DataType type)
    {
        for (Tensor& tensor : outputs.at(at)) tensor.type = type;
        return ge::GRAPH_SUCCESS;
    }
};

struct TilingParseContext : ExtendedKernelContext {
    std::shared_ptr<void> info;

    fe::PlatFormInfos* GetPlatformInfo() const { return fe::PlatFormInfos::host(); }

    template <class Info>
    Info* GetCompiledInfo()
    {
        return static_cast<Info*>(info.get());
    }
};

struct TilingData {
    // A byte that the function leaves unset is not zero on a device either.
    std::vector<uint8_t> bytes = std::vector<uint8_t>(64 << 10, 0xFF);
    size_t size = 0;

    void* GetData() { return bytes.data(); }
    size_t GetCapacity() const { return bytes.size(); }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t count) { size = std::min(count, bytes.size()); }

    template <class Item>
    ge::graphStatus Append(const Item& item)
    {
        if (size + sizeof(Item) > bytes.size()) return ge::GRAPH_FAILED;
        std::memcpy(&bytes[size], &item, sizeof(Item));
        return size += sizeof(Item), ge::GRAPH_SUCCESS;
    }
};

struct TilingContext : ExtendedKernelContext {
    std::shared_ptr<void> compile_info = nullptr;
    TilingData data = {};
    std::vector<size_t> workspaces = {};
    uint32_t blocks = 0;
    uint64_t key = 0;
    uint32_t local_bytes = 0;
    bool needs_atomic = false, is_deterministic = false;

    const StorageShape* GetInputShape(size_t at) const { return nth(inputs, at); }
    const Tensor* GetInputTensor(size_t at) const { return nth(inputs, at); }
    const StorageShape* GetOutputShape(size_t at) const { return nth(outputs, at); }
    const StorageShape* GetRequiredInputShape(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const StorageShape* GetOptionalInputShape(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const Tensor* GetOptionalInputTensor(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const StorageShape* GetDynamicInputShape(size_t input, size_t at) const { return GetDynamicInputDesc(input, at); }
    const Tensor* GetRequiredInputTensor(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const Tensor* GetDynamicInputTensor(size_t input, size_t at) const { return GetDynamicInputDesc(input, at); }
    fe::PlatFormInfos* GetPlatformInfo() const { return fe::PlatFormInfos::host(); }
    TilingData* GetRawTilingData() { return &data; }
    int32_t GetDeterministic() const { return is_deterministic; }

    ge::graphStatus SetBlockDim(uint32_t count) { return blocks = count, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimdNumBlocks(uint32_t count) { return SetBlockDim(count); }
    ge::graphStatus SetTilingKey(uint64_t value) { return key = value, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return local_bytes = bytes, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetNeedAtomic(bool given) { return needs_atomic = given, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
    uint32_t GetBlockDim() const { return blocks; }
    uint64_t GetTilingKey() const { return key; }
    uint32_t GetLocalMemorySize() const { return local_bytes; }
    size_t* GetWorkspaceSizes(size_t count) { return workspaces.resize(count), workspaces.data(); }

    template <class Info = void>
    const Info* GetCompileInfo() const
    {
        return static_cast<const Info*>(compile_info.get());
    }

    template <class Tiling>
    Tiling* GetTilingData()
    {
        data.SetDataSize(sizeof(Tiling));
        return sizeof(Tiling) > data.GetCapacity() ? nullptr : static_cast<Tiling*>(data.GetData());
    }
};

}  // namespace gert
