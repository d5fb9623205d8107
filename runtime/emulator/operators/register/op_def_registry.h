// An OpDef that keeps what aclnn.cpp needs of it. The combinations come from the entry, which `check` holds to the
// OpDef's, and the other settings matter only to a device or a graph.

#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "register/contexts.h"
#include "register/op_impl_registry.h"

// A call that changes nothing on the host.
#define OPGEN_IGNORED(method)         \
    template <class... Arguments>     \
    auto& method(const Arguments&...) \
    {                                 \
        return *this;                 \
    }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    template <class Number>
    ScalarVar(ScalarType, Number given) : number(given)
    {
    }

    long double number;
};

// Several statements may name one operand or attribute.
template <class Part>
Part& find_or_add(std::deque<Part>& parts, const char* name)
{
    for (Part& part : parts) {
        if (part.name == name) return part;
    }
    return parts.emplace_back(Part{name});
}

struct OpParamDef {
    std::string name;
    Option count = REQUIRED;
    std::vector<ge::DataType> types = {};
    std::vector<ge::Format> formats = {};
    bool is_strided = false, is_made_contiguous = false;
    std::optional<long double> initial = std::nullopt;

    OpParamDef& ParamType(Option given) { return count = given, *this; }
    OpParamDef& DataType(const std::vector<ge::DataType>& given) { return types = given, *this; }
    OpParamDef& DataTypeList(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& Format(const std::vector<ge::Format>& given) { return formats = given, *this; }
    OpParamDef& FormatList(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& UnknownShapeFormatList(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& IgnoreContiguous() { return is_strided = true, *this; }
    OpParamDef& AutoContiguous() { return is_made_contiguous = true, *this; }
    OpParamDef& InitValue(uint64_t number) { return initial = number, *this; }
    OpParamDef& InitValue(const ScalarVar& value) { return initial = value.number, *this; }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values) { return InitValue(values.at(0)); }
    OPGEN_IGNORED(Comment)
    OPGEN_IGNORED(Follow)
    // The entry has a list for such an input, which tells it apart.
    OPGEN_IGNORED(ValueDepend)
    OPGEN_IGNORED(Version)
};

struct OpAttrDef {
    std::string name;
    bool is_required = true;
    // The default. A caller of aclnn has to pass a number, but may leave a string or a list null.
    std::string text = {};
    std::tuple<std::vector<int64_t>, std::vector<float>, std::vector<bool>> list = {};

    OpAttrDef& AttrType(Option given) { return is_required = given == REQUIRED, *this; }
    OpAttrDef& Int(int64_t = 0) { return *this; }
    OpAttrDef& Float(float = 0) { return *this; }
    OpAttrDef& Bool(bool = false) { return *this; }
    OpAttrDef& String(const char* given = "") { return text = given, *this; }
    OpAttrDef& ListInt(std::vector<int64_t> given = {}) { return std::get<0>(list) = given, *this; }
    OpAttrDef& ListFloat(std::vector<float> given = {}) { return std::get<1>(list) = given, *this; }
    OpAttrDef& ListBool(std::vector<bool> given = {}) { return std::get<2>(list) = given, *this; }
    OPGEN_IGNORED(Comment)
    OPGEN_IGNORED(Version)
};

struct OpAICoreConfig {
    OpAICoreConfig(const char* = "") {}

    OpParamDef& Input(const char* name) { return find_or_add(inputs, name); }
    OpParamDef& Output(const char* name) { return find_or_add(outputs, name); }
    OPGEN_IGNORED(DynamicCompileStaticFlag)
    OPGEN_IGNORED(DynamicFormatFlag)
    OPGEN_IGNORED(DynamicRankSupportFlag)
    OPGEN_IGNORED(DynamicShapeSupportFlag)
    OPGEN_IGNORED(ExtendCfgInfo)
    OPGEN_IGNORED(NeedCheckSupportFlag)
    OPGEN_IGNORED(PrecisionReduceFlag)

    std::deque<OpParamDef> inputs, outputs;
};

struct OpAICoreDef {
    ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;
    bool launches_when_empty = false;
    // The inputs that are strided on some SoC. Where one is not, the adapter passes a copy.
    std::set<std::string> strided;

    OpAICoreDef& SetTiling(decltype(tile) function) { return tile = function, *this; }
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool flag) { return launches_when_empty = flag, *this; }
    OPGEN_IGNORED(SetCheckSupport)
    OPGEN_IGNORED(SetOpSelectFormat)
    OPGEN_IGNORED(SetOpSpecInfo)
    OPGEN_IGNORED(SetOpSupportInfo)
    OPGEN_IGNORED(SetParamGeneralize)

    OpAICoreDef& AddConfig(const char*, const OpAICoreConfig& config = {})
    {
        for (const OpParamDef& input : config.inputs) {
            if (input.is_strided) strided.insert(input.name);
        }
        return *this;
    }
};

struct OpDef {
    explicit OpDef(const char* name) : op_type(name) {}

    const char* op_type;
    std::deque<OpParamDef> inputs, outputs;
    std::deque<OpAttrDef> attributes;
    OpAICoreDef core;
    ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;

    OpParamDef& Input(const char* name) { return find_or_add(inputs, name); }
    OpParamDef& Output(const char* name) { return find_or_add(outputs, name); }
    OpAttrDef& Attr(const char* name) { return find_or_add(attributes, name); }
    OpAICoreDef& AICore() { return core; }
    OpDef& SetInferShape(decltype(infer_shape) function) { return infer_shape = function, *this; }
    OpDef& SetInferDataType(decltype(infer_type) function) { return infer_type = function, *this; }
    OPGEN_IGNORED(Comment)
    OPGEN_IGNORED(EnableFallBack)
    OPGEN_IGNORED(FormatMatchMode)
    OPGEN_IGNORED(SetInferShapeRange)
};

// By op type, what makes each definition that OP_ADD was given.
inline std::map<std::string, OpDef (*)()>& added()
{
    static std::map<std::string, OpDef (*)()> all;
    return all;
}

}  // namespace ops

#undef OPGEN_IGNORED

#define OP_ADD(op_type, ...)                                   \
    [[maybe_unused]] static const auto opgen_added_##op_type = \
        ::ops::added()[#op_type] = []() -> ::ops::OpDef { return op_type(#op_type); }
