// How a rule reads and writes the operator that a REG_OP prototype's inference and verifier get.

#pragma once

#include "graph/operator.h"

#include "inference.h"

namespace opgen {

class GraphNode : public Node {
public:
    // A verifier runs the checks, and leaves the outputs alone.
    GraphNode(ge::Operator& op, bool sets_outputs) : op_(op), sets_outputs_(sets_outputs) {}

    Tensor required(size_t, const char* name) const { return tensor(op_.GetInputDescByName(name)); }

    Maybe<Tensor> optional(size_t, const char* name) const
    {
        ge::TensorDesc description;
        return op_.TryGetInputDesc(name, description) == ge::GRAPH_SUCCESS ? tensor(description) : Maybe<Tensor>();
    }

    std::vector<Tensor> dynamic(size_t, const char* name) const
    {
        std::vector<Tensor> tensors;
        for (int32_t at = 0; at < op_.GetDynamicInputNum(name); ++at) {
            tensors.push_back(tensor(op_.GetDynamicInputDesc(name, at)));
        }
        return tensors;
    }

    Size int_attribute(size_t, const char* name) const { return attribute<int64_t>(name); }
    double float_attribute(size_t, const char* name) const { return attribute<float>(name); }
    bool bool_attribute(size_t, const char* name) const { return attribute<bool>(name); }
    std::string string_attribute(size_t, const char* name) const
    {
        return attribute<ge::AscendString>(name).GetString();
    }
    ge::DataType type_attribute(size_t, const char* name) const { return attribute<ge::DataType>(name); }
    Shape list_int_attribute(size_t, const char* name) const { return list<Size, int64_t>(name); }
    std::vector<double> list_float_attribute(size_t, const char* name) const { return list<double, float>(name); }
    std::vector<bool> list_bool_attribute(size_t, const char* name) const { return list<bool, bool>(name); }

    template <class ShapeRule, class TypeRule>
    void output(size_t, const char* name, ShapeRule shape, TypeRule type)
    {
        if (sets_outputs_) {
            ge::TensorDesc description = op_.GetOutputDescByName(name);
            description.SetShape(ge::Shape(dims_of(shape)));
            description.SetDataType(type());
            require(op_.UpdateOutputDesc(name, description) == ge::GRAPH_SUCCESS, std::string("cannot set ") + name);
        }
    }

private:
    static Tensor tensor(const ge::TensorDesc& description)
    {
        return {description.GetShape().GetDims(), description.GetDataType()};
    }

    template <class Stored>
    Stored attribute(const char* name) const
    {
        Stored value{};
        require(op_.GetAttr(name, value) == ge::GRAPH_SUCCESS, std::string(name) + " is missing");
        return value;
    }

    template <class Item, class Stored>
    std::vector<Item> list(const char* name) const
    {
        const std::vector<Stored> items = attribute<std::vector<Stored>>(name);
        return std::vector<Item>(items.begin(), items.end());
    }

    ge::Operator& op_;
    bool sets_outputs_;
};

}  // namespace opgen
