// The contexts that inference and tiling functions get, with the calls that most of them make.

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "graph/ge_error_codes.h"
#include "graph/types.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

struct Shape {
    std::vector<int64_t> dims;

    size_t GetDimNum() const { return dims.size(); }
    int64_t GetDim(size_t at) const { return dims.at(at); }
    int64_t operator[](size_t at) const { return dims.at(at); }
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

// Every format here is plain, so one description serves for all three of CANN's.
struct Tensor {
    Shape shape;
    ge::DataType type;

    const Shape& GetStorageShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape; }
    int64_t GetShapeSize() const { return shape.GetShapeSize(); }
    ge::DataType GetDataType() const { return type; }
    ge::Format GetStorageFormat() const { return ge::FORMAT_ND; }
};
using StorageShape = Tensor;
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

// As on a device, a plain index counts the tensors that are there: an absent input takes none, and a list several.
struct ExtendedKernelContext {
    using Operands = std::vector<std::vector<Tensor>>;
    const char* op_type;
    Operands inputs, outputs;
    RuntimeAttrs attributes;

    const char* GetNodeType() const { return op_type; }
    const char* GetNodeName() const { return op_type; }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }
    const Tensor* GetInputDesc(size_t at) const { return nth(inputs, at); }
    const Tensor* GetOutputDesc(size_t at) const { return nth(outputs, at); }
    const Tensor* GetRequiredInputDesc(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const Tensor* GetOptionalInputDesc(size_t input) const { return GetDynamicInputDesc(input, 0); }

    const Tensor* GetDynamicInputDesc(size_t input, size_t at) const
    {
        return input < inputs.size() && at < inputs[input].size() ? &inputs[input][at] : nullptr;
    }

    template <class Lists>
    static auto nth(Lists& operands, size_t at) -> decltype(&operands[0][0])
    {
        for (auto& tensors : operands) {
            if (at < tensors.size()) return &tensors[at];
            at -= tensors.size();
        }
        return nullptr;
    }
};

struct InferShapeContext : ExtendedKernelContext {
    const Shape* GetDynamicInputShape(size_t input, size_t at) const
    {
        const Tensor* tensor = GetDynamicInputDesc(input, at);
        return tensor ? &tensor->shape : nullptr;
    }

    Shape* GetOutputShape(size_t at) { return outputs.at(at).empty() ? nullptr : &outputs[at][0].shape; }
};

struct InferDataTypeContext : ExtendedKernelContext {
    ge::DataType GetDynamicInputDataType(size_t input, size_t at) const
    {
        const Tensor* tensor = GetDynamicInputDesc(input, at);
        return tensor ? tensor->type : ge::DT_UNDEFINED;
    }

    void SetOutputDataType(size_t at, ge::DataType type)
    {
        for (Tensor& tensor : outputs.at(at)) tensor.type = type;
    }
};

struct TilingContext : ExtendedKernelContext {
    std::vector<uint8_t> data = {};
    std::vector<size_t> workspaces = {};
    uint32_t blocks = 0;
    uint64_t key = 0;

    const Tensor* GetInputShape(size_t at) const { return GetInputDesc(at); }
    const Tensor* GetInputTensor(size_t at) const { return GetInputDesc(at); }
    const Tensor* GetOutputShape(size_t at) const { return GetOutputDesc(at); }
    const Tensor* GetRequiredInputShape(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const Tensor* GetOptionalInputShape(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const Tensor* GetOptionalInputTensor(size_t input) const { return GetDynamicInputDesc(input, 0); }
    const Tensor* GetDynamicInputShape(size_t input, size_t at) const { return GetDynamicInputDesc(input, at); }
    fe::PlatFormInfos* GetPlatformInfo() const { return nullptr; }

    ge::graphStatus SetBlockDim(uint32_t count) { return blocks = count, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimdNumBlocks(uint32_t count) { return SetBlockDim(count); }
    ge::graphStatus SetTilingKey(uint64_t value) { return key = value, ge::GRAPH_SUCCESS; }
    uint32_t GetBlockDim() const { return blocks; }
    size_t* GetWorkspaceSizes(size_t count) { return workspaces.resize(count), workspaces.data(); }

    // A field that the function leaves unset is not zero on a device either.
    template <class Tiling>
    Tiling* GetTilingData()
    {
        data.resize(sizeof(Tiling), 0xFF);
        return reinterpret_cast<Tiling*>(data.data());
    }
};

}  // namespace gert
