// An OpDef that keeps what aclnn.cpp needs of it. The combinations come from the entry, which `check` holds to the
// OpDef's, and the other settings matter only to a device or a graph.

#pragma once

#include <deque>
#include <map>
#include <string>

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
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

struct OpParamDef {
    std::string name;
    Option count = REQUIRED;
    std::vector<ge::DataType> types = {};
    std::vector<ge::Format> formats = {};

    OpParamDef& ParamType(Option given) { return count = given, *this; }
    OpParamDef& DataType(const std::vector<ge::DataType>& given) { return types = given, *this; }
    OpParamDef& DataTypeList(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& Format(const std::vector<ge::Format>& given) { return formats = given, *this; }
    OpParamDef& FormatList(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    OPGEN_IGNORED(AutoContiguous)
    OPGEN_IGNORED(Comment)
    OPGEN_IGNORED(Follow)
    OPGEN_IGNORED(IgnoreContiguous)
    OPGEN_IGNORED(InitValue)
    OPGEN_IGNORED(OutputShapeDependOnCompute)
    OPGEN_IGNORED(Version)
};

// An adapter passes every attribute, so defaults are not kept.
struct OpAttrDef {
    OpAttrDef& Int(int64_t = 0) { return *this; }
    OpAttrDef& Float(float = 0) { return *this; }
    OpAttrDef& Bool(bool = false) { return *this; }
    OpAttrDef& String(const char* = "") { return *this; }
    OpAttrDef& ListInt(std::vector<int64_t> = {}) { return *this; }
    OpAttrDef& ListFloat(std::vector<float> = {}) { return *this; }
    OpAttrDef& ListBool(std::vector<bool> = {}) { return *this; }
    OPGEN_IGNORED(AttrType)
    OPGEN_IGNORED(Comment)
    OPGEN_IGNORED(Version)
};

struct OpAICoreConfig {
    OpAICoreConfig(const char* = "") {}

    OpParamDef& Input(const char*) { return operand; }
    OpParamDef& Output(const char*) { return operand; }
    OPGEN_IGNORED(DynamicCompileStaticFlag)
    OPGEN_IGNORED(DynamicFormatFlag)
    OPGEN_IGNORED(DynamicRankSupportFlag)
    OPGEN_IGNORED(DynamicShapeSupportFlag)
    OPGEN_IGNORED(ExtendCfgInfo)
    OPGEN_IGNORED(NeedCheckSupportFlag)
    OPGEN_IGNORED(PrecisionReduceFlag)

    OpParamDef operand;
};

struct OpAICoreDef {
    ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;

    OpAICoreDef& SetTiling(decltype(tile) function) { return tile = function, *this; }
    OPGEN_IGNORED(AddConfig)
};

struct OpDef {
    explicit OpDef(const char* name) : op_type(name) {}

    const char* op_type;
    std::deque<OpParamDef> inputs, outputs;
    std::deque<OpAttrDef> attributes;
    OpAICoreDef core;
    ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;

    OpParamDef& Input(const char* name) { return inputs.emplace_back(OpParamDef{name}); }
    OpParamDef& Output(const char* name) { return outputs.emplace_back(OpParamDef{name}); }
    OpAttrDef& Attr(const char*) { return attributes.emplace_back(); }
    OpAICoreDef& AICore() { return core; }
    OpDef& SetInferShape(decltype(infer_shape) function) { return infer_shape = function, *this; }
    OpDef& SetInferDataType(decltype(infer_type) function) { return infer_type = function, *this; }
    OPGEN_IGNORED(Comment)
    OPGEN_IGNORED(EnableFallBack)
    OPGEN_IGNORED(FormatMatchMode)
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
