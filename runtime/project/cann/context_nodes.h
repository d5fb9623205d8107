// How a rule reads and writes the contexts that an OpDef's two inference functions get.

#pragma once

#include "register/op_def_registry.h"

#include "inference.h"

namespace opgen {

// `Derived::find` gives one tensor of an input, if there is one.
template <class Derived, class Context>
class ContextNode : public Node {
public:
    explicit ContextNode(Context* context) : context_(context) {}

    Tensor required(size_t index, const char*) const { return Derived::find(*context_, index, 0).value(); }
    Maybe<Tensor> optional(size_t index, const char*) const { return Derived::find(*context_, index, 0); }

    std::vector<Tensor> dynamic(size_t index, const char*) const
    {
        std::vector<Tensor> tensors;
        while (Derived::find(*context_, index, tensors.size()).has_value()) {
            tensors.push_back(Derived::find(*context_, index, tensors.size()).value());
        }
        return tensors;
    }

    Size int_attribute(size_t index, const char*) const { return *attribute<int64_t>(index); }
    double float_attribute(size_t index, const char*) const { return *attribute<float>(index); }
    bool bool_attribute(size_t index, const char*) const { return *attribute<bool>(index); }
    std::string string_attribute(size_t index, const char*) const { return attribute<char>(index); }
    Shape list_int_attribute(size_t index, const char*) const { return list<Size, int64_t>(index); }
    std::vector<double> list_float_attribute(size_t index, const char*) const { return list<double, float>(index); }
    std::vector<bool> list_bool_attribute(size_t index, const char*) const { return list<bool, bool>(index); }

protected:
    Context* context_;

private:
    template <class Stored>
    const Stored* attribute(size_t index) const
    {
        const gert::RuntimeAttrs* const all = context_->GetAttrs();
        const Stored* const value = all == nullptr ? nullptr : all->GetAttrPointer<Stored>(index);
        require(value != nullptr, "an attribute is missing");
        return value;
    }

    template <class Item, class Stored>
    std::vector<Item> list(size_t index) const
    {
        const gert::ContinuousVector* const items = attribute<gert::ContinuousVector>(index);
        const Stored* const first = static_cast<const Stored*>(items->GetData());
        return std::vector<Item>(first, first + items->GetSize());
    }
};

class ShapeNode : public ContextNode<ShapeNode, gert::InferShapeContext> {
public:
    using ContextNode::ContextNode;

    static Maybe<Tensor> find(const gert::InferShapeContext& context, size_t index, size_t nth)
    {
        const gert::Shape* const shape = context.GetDynamicInputShape(index, nth);
        if (shape == nullptr) {
            return {};
        }
        Dims dims;
        while (dims.size() < shape->GetDimNum()) {
            dims.push_back(shape->GetDim(dims.size()));
        }
        return Tensor(dims, context.GetDynamicInputDesc(index, nth)->GetDataType());
    }

    template <class ShapeRule, class TypeRule>
    void output(size_t index, const char*, ShapeRule shape, TypeRule)
    {
        if (gert::Shape* const target = context_->GetOutputShape(index)) {
            *target = gert::Shape();
            for (const int64_t dim : dims_of(shape)) {
                target->AppendDim(dim);
            }
        }
    }
};

// This context has no shapes.
class TypeNode : public ContextNode<TypeNode, gert::InferDataTypeContext> {
public:
    using ContextNode::ContextNode;

    static Maybe<Tensor> find(const gert::InferDataTypeContext& context, size_t index, size_t nth)
    {
        const ge::DataType type = context.GetDynamicInputDataType(index, nth);
        return type == ge::DT_UNDEFINED ? Maybe<Tensor>() : Tensor({kUnknownRank}, type);
    }

    template <class ShapeRule, class TypeRule>
    void output(size_t index, const char*, ShapeRule, TypeRule type)
    {
        context_->SetOutputDataType(index, type());
    }
};

}  // namespace opgen
