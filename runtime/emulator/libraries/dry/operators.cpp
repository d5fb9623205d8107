// The older operator interface, which `acl_op` functions use. These come before libascendcl's, which refuse.
#include "dry/record.h"

namespace opgen_host::dry {
namespace {

struct Description {
    int dtype, format;
    std::vector<int64_t> sizes;
};

using Attributes = std::vector<std::string>;

std::string describe(const Description& tensor, void* const* buffer)
{
    // An absent input has a description too.
    if (tensor.dtype < 0) return "{\"type\":\"null\"}";
    return "{\"type\":\"tensor\",\"size\":" + integers(tensor.sizes.data(), tensor.sizes.size()) +
           ",\"dtype\":" + dtype_name(tensor.dtype) +
           ",\"stride\":null,\"offset\":0,\"format\":" + std::to_string(tensor.format) +
           ",\"storage\":" + address(buffer ? *buffer : nullptr) + "}";
}

Status add(Attributes* attributes, const char* name, const char* type, const std::string& field)
{
    attributes->push_back("{\"name\":" + quoted(name) + ",\"type\":\"" + type + "\"," + field + "}");
    return kOk;
}

}  // namespace

EXPORT Description* aclCreateTensorDesc(int dtype, int rank, const int64_t* sizes, int format)
{
    return new Description{dtype, format, {sizes, sizes + rank}};
}

EXPORT void aclDestroyTensorDesc(const Description* tensor) { delete tensor; }

// The format in which the tensor is stored.
EXPORT Status aclSetTensorFormat(Description* tensor, int format)
{
    tensor->format = format;
    return kOk;
}

EXPORT int aclGetTensorDescType(const Description* tensor) { return tensor->dtype; }

EXPORT int aclGetTensorDescFormat(const Description* tensor) { return tensor->format; }

EXPORT size_t aclGetTensorDescNumDims(const Description* tensor) { return tensor->sizes.size(); }

EXPORT Status aclGetTensorDescDimV2(const Description* tensor, size_t index, int64_t* size)
{
    *size = tensor->sizes.at(index);
    return kOk;
}

EXPORT void** aclCreateDataBuffer(void* data, size_t) { return new void*(data); }

EXPORT Status aclDestroyDataBuffer(void** buffer)
{
    delete buffer;
    return kOk;
}

EXPORT Attributes* aclopCreateAttr() { return new Attributes; }

EXPORT void aclopDestroyAttr(const Attributes* attributes) { delete attributes; }

EXPORT Status aclopSetAttrBool(Attributes* to, const char* name, uint8_t value)
{
    return add(to, name, "bool", value ? "\"value\":true" : "\"value\":false");
}

EXPORT Status aclopSetAttrInt(Attributes* to, const char* name, int64_t value)
{
    return add(to, name, "int64_t", "\"value\":" + std::to_string(value));
}

EXPORT Status aclopSetAttrDataType(Attributes* to, const char* name, int value)
{
    return add(to, name, "aclDataType", "\"value\":" + std::to_string(value));
}

EXPORT Status aclopSetAttrFloat(Attributes* to, const char* name, float value)
{
    return add(to, name, "float", "\"bytes\":" + hex(&value, sizeof value));
}

EXPORT Status aclopSetAttrString(Attributes* to, const char* name, const char* value)
{
    return add(to, name, "char*", "\"text\":" + quoted(value));
}

EXPORT Status aclopSetAttrListBool(Attributes* to, const char* name, int count, const uint8_t* items)
{
    return add(to, name, "bool[]", "\"value\":" + integers(items, count));
}

EXPORT Status aclopSetAttrListInt(Attributes* to, const char* name, int count, const int64_t* items)
{
    return add(to, name, "int[]", "\"value\":" + integers(items, count));
}

EXPORT Status aclopSetAttrListFloat(Attributes* to, const char* name, int count, const float* items)
{
    return add(to, name, "float[]", "\"bytes\":" + hex(items, count * sizeof(float)));
}

EXPORT Status
aclopSetAttrListListInt(Attributes* to, const char* name, int count, const int* lengths, const int64_t* const* rows)
{
    std::vector<std::string> printed;
    for (int row = 0; row < count; ++row) printed.push_back(integers(rows[row], lengths[row]));
    return add(to, name, "int[][]", "\"value\":" + joined(printed));
}

EXPORT Status aclopCompileAndExecute(
    const char* op,
    int input_count,
    const Description* const* inputs,
    void** const* input_data,
    int output_count,
    const Description* const* outputs,
    void** const* output_data,
    const Attributes* attributes)
{
    std::vector<std::string> arguments;
    for (int index = 0; index < input_count; ++index) arguments.push_back(describe(*inputs[index], input_data[index]));
    for (int index = 0; index < output_count; ++index)
        arguments.push_back(describe(*outputs[index], output_data[index]));
    if (attributes) arguments.insert(arguments.end(), attributes->begin(), attributes->end());
    note_launch("{\"name\":" + quoted(op) + ",\"described\":" + joined(arguments) + "}");
    return kOk;
}

}  // namespace opgen_host::dry
