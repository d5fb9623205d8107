// An OpDef that keeps what it is told, for aclnn.cpp to read. It has the calls that opgen writes.

#pragma once

#include <deque>
#include <string>

#include "register/contexts.h"

namespace ops {

enum Option { OPTIONAL, REQUIRED, DYNAMIC };

struct OpParamDef {
    std::string name;
    Option count = REQUIRED;
    std::vector<ge::DataType> types = {};
    std::vector<ge::Format> formats = {};

    OpParamDef& ParamType(Option given) { return count = given, *this; }
    OpParamDef& DataType(std::vector<ge::DataType> given) { return types = given, *this; }
    OpParamDef& Format(std::vector<ge::Format> given) { return formats = given, *this; }
    OpParamDef& UnknownShapeFormat(std::vector<ge::Format>) { return *this; }
};

// An adapter passes every attribute, so defaults are not kept.
struct OpAttrDef {
    OpAttrDef& AttrType(Option) { return *this; }
    void Int(int64_t = 0) {}
    void Float(float = 0) {}
    void Bool(bool = false) {}
    void String(const char* = "") {}
    void ListInt(std::vector<int64_t> = {}) {}
    void ListFloat(std::vector<float> = {}) {}
    void ListBool(std::vector<bool> = {}) {}
};

struct OpAICoreDef {
    ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;

    void SetTiling(decltype(tile) function) { tile = function; }
    void AddConfig(const char*) {}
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
};

}  // namespace ops

#define OP_ADD(op_type) static_assert(true)
