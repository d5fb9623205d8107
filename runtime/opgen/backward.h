// Joins an op's results to the autograd graph, with a node of its own as PyTorch's generated code does, so that
// torch.func and compiled autograd work. One kind of node serves every op, and the formulas are a closure.

#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include <ATen/core/dispatch/Dispatcher.h>

#include "opgen/formulas.h"
#include "opgen/tensors.h"

namespace opgen {

template <class Signature>
c10::TypedOperatorHandle<Signature> find_op(const char* name, const char* overload)
{
    return c10::Dispatcher::singleton().findSchemaOrThrow(name, overload).typed<Signature>();
}

// The views that an op makes on its way are none of autograd's business, unless its schema has aliases.
template <class Handle, class... Arguments>
auto below_autograd(const Handle& op, const Arguments&... arguments)
{
    const c10::impl::ExcludeDispatchKeyGuard below(
        op.schema().hasAnyAliasInfo() ? c10::autograd_dispatch_keyset
                                      : c10::autograd_dispatch_keyset_with_ADInplaceOrView);
    return op.call(arguments...);
}

// What a node of the graph knows about its op. It holds no tensor.
struct Record;

// One run of an op's backward.
class Step {
public:
    // Gives the gradient of each of the node's edges that is `needed`.
    static std::vector<at::Tensor> run(
        const Record& record,
        const std::vector<bool>& needed,
        const std::vector<at::Tensor>& incoming,
        const std::vector<at::Tensor>& saved);

    const at::Tensor& saved(size_t place) const;
    std::vector<at::Tensor> saved(size_t first, size_t end) const;

    // The gradients of one differentiable result, and of all of them.
    std::vector<at::Tensor> grads_of(size_t result) const;
    std::vector<at::Tensor> grads() const;

    template <class... Names>
    bool needs_any(Names... names) const
    {
        return (needs(place_of(names)) || ...);
    }

    template <class... Names>
    std::array<bool, sizeof...(Names)> mask(Names... names) const
    {
        return {needs(place_of(names))...};
    }

    void give(const at::Tensor& gradient, const char* name);
    void give(const std::vector<at::Tensor>& gradients, const char* name);

    template <class... Gradients, class... Names>
    void give(const std::tuple<Gradients...>& gradients, Names... names)
    {
        give_each(gradients, std::index_sequence_for<Names...>(), names...);
    }

private:
    struct State;

    explicit Step(State& state) : state_(state) {}

    size_t place_of(const char* name) const;
    bool needs(size_t place) const;
    void set(const char* name, const Tensors& gradients);

    template <class Tuple, size_t... Places, class... Names>
    void give_each(const Tuple& gradients, std::index_sequence<Places...>, Names... names)
    {
        (set(names, tensors_in(std::get<Places>(gradients))), ...);
    }

    State& state_;
};

// Gathers, during one call, what its backward will need.
class Backward {
public:
    Backward(const char* op, std::initializer_list<Argument> inputs);
    ~Backward();

    bool is_needed() const { return call_ != nullptr; }

    template <class Value>
    void will_write(const Value& value)
    {
        add_written(tensors_in(value));
    }

    // Each `save` gives a function that takes the Step, and returns the value as formulas use it.
    auto save(const at::Tensor& tensor)
    {
        return [place = keep(tensor)](const Step& step) { return step.saved(place); };
    }

    // As in PyTorch's own formulas, an absent tensor is an undefined one.
    auto save(const c10::optional<at::Tensor>& tensor) { return save(tensor.value_or(at::Tensor())); }

    auto save(at::TensorList tensors)
    {
        return [first = keep(tensors), count = tensors.size()](const Step& step) {
            return step.saved(first, first + count);
        };
    }

    auto save(const std::vector<at::Tensor>& tensors) { return save(at::TensorList(tensors)); }
    auto save(const c10::optional<at::TensorList>& tensors) { return save(tensors.value_or(at::TensorList())); }

    template <class Item, std::enable_if_t<std::is_same_v<Item, c10::optional<at::Tensor>>, int> = 0>
    auto save(const c10::List<Item>& tensors)
    {
        return [restore = save(at::TensorList(tensors_in(tensors)))](const Step& step) {
            c10::List<Item> list;
            for (const at::Tensor& tensor : restore(step)) {
                list.push_back(tensor.defined() ? Item(tensor) : Item());
            }
            return list;
        };
    }

    // Lists and strings arrive as views, so a copy is kept for them to view.
    template <class Item>
    auto save(at::ArrayRef<Item> items)
    {
        note(static_cast<int64_t>(items.size()));
        for (const Item& item : items) {
            note(item);
        }
        return [kept = items.vec()](const Step&) { return at::ArrayRef<Item>(kept); };
    }

    auto save(c10::string_view text)
    {
        note(std::string(text));
        return [kept = std::string(text)](const Step&) { return c10::string_view(kept); };
    }

    template <class Item>
    auto save(const c10::OptionalArrayRef<Item>& items)
    {
        note(items.has_value());
        return [present = items.has_value(), restore = save(items.value_or(at::ArrayRef<Item>()))](const Step& step) {
            return present ? c10::OptionalArrayRef<Item>(restore(step)) : c10::OptionalArrayRef<Item>();
        };
    }

    template <class Value>
    auto save(const c10::optional<Value>& value)
    {
        note(value.has_value());
        return [restore = value ? c10::make_optional(save(*value)) : c10::nullopt](const Step& step) {
            return restore ? c10::optional<Value>((*restore)(step)) : c10::optional<Value>();
        };
    }

    template <class Value>
    auto save(const Value& value)
    {
        note(value);
        return [value](const Step&) { return value; };
    }

    // For a tensor whose values no formula reads.
    Geometry measure(const at::Tensor& tensor);

    // For what the op is about to overwrite.
    auto save_copy(const at::Tensor& tensor) { return save(tensor.defined() ? tensor.clone() : tensor); }
    auto save_copy(const c10::optional<at::Tensor>& tensor) { return save_copy(tensor.value_or(at::Tensor())); }

    auto save_copy(at::TensorList tensors) { return save(copies_of(tensors)); }

    template <class Value>
    void add_output(const Value& value, bool is_differentiable = true)
    {
        add_outputs(tensors_in(value), is_differentiable);
    }

    void attach(std::function<void(Step&)> formulas);

private:
    struct Call;

    static std::vector<at::Tensor> copies_of(at::TensorList tensors);

    // Returns the place of the first.
    size_t keep(at::TensorList tensors);
    // Compiled autograd reuses a graph only where the formulas captured the same values.
    void note(c10::IValue value);
    void add_written(const Tensors& tensors);
    void add_outputs(const Tensors& tensors, bool is_differentiable);

    std::unique_ptr<Call> call_;
};

}  // namespace opgen
