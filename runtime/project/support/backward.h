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

// Tells autograd that `result` is a view of `base`. Unless it `is_writable`, writing either one makes backward raise.
at::Tensor as_view_of(const at::Tensor& base, const at::Tensor& result, bool is_writable);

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

    // The gradients of these outputs, which are numbered as they were added, in one list.
    std::vector<at::Tensor> grads(std::initializer_list<size_t> outputs) const;

    // The first in that list.
    template <class... Outputs>
    at::Tensor grad(Outputs... outputs) const
    {
        return grads({static_cast<size_t>(outputs)...}).at(0);
    }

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

// What autograd has to know about an argument, beside its tensors.
enum Role { kRead = 0, kWritten = 1, kNonDifferentiable = 2 };

struct Input {
    template <class Value>
    Input(const char* name, const Value& value, int roles = kRead)
        : name(name), tensors(tensors_in(value)), roles(roles)
    {
    }

    bool is_written() const { return (roles & kWritten) != 0; }
    bool is_differentiable() const { return (roles & kNonDifferentiable) == 0; }

    const char* name;
    Tensors tensors;
    int roles;
};

// Gathers, during one call, what its backward will need. The steps are those of PyTorch's generated kernels: take the
// edges, save inputs, run the op, add its outputs, save results, and attach.
class Backward {
public:
    // `inputs` are all the arguments that hold tensors.
    Backward(const c10::OperatorHandle& op, c10::ArrayRef<Input> inputs);
    Backward(const c10::OperatorHandle& op, std::initializer_list<Input> inputs)
        : Backward(op, c10::ArrayRef<Input>(inputs))
    {
    }
    ~Backward();

    bool is_needed() const { return call_ != nullptr; }

    // The tensors if one of the named arguments needs its gradient, and otherwise none, so that none is saved.
    template <class Value, class... Names>
    Value if_needed(const Value& tensors, Names... names) const
    {
        return needs_any({names...}) ? tensors : Value();
    }

    // Each `save` gives a function that takes the Step, and returns the value as formulas use it. An input that
    // the op is about to overwrite, under any name, is saved as a copy.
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

    // `place` is the result's in the schema. A result that is not a tensor of its own is replaced by one.
    template <class Value>
    void add_result(size_t place, Value& result, bool is_differentiable = true)
    {
        const Tensors tensors = add_outputs(tensors_in(result), is_differentiable, place);
        const at::Tensor* next = tensors.data();
        refill(result, next);
    }

    // For an argument that the op writes and does not return. Backward raises through any that is left out.
    template <class Value>
    void add_written(const Value& argument, bool is_differentiable = true)
    {
        add_outputs(tensors_in(argument), is_differentiable, c10::nullopt);
    }

    void attach(std::function<void(Step&)> formulas);

private:
    struct Call;

    // Each is the reverse of `tensors_in`.
    static void refill(at::Tensor& tensor, const at::Tensor*& next) { tensor = *next++; }

    static void refill(c10::optional<at::Tensor>& tensor, const at::Tensor*& next)
    {
        const at::Tensor& given = *next++;
        tensor = given.defined() ? given : tensor;
    }

    template <class Item>
    static void refill(std::vector<Item>& list, const at::Tensor*& next)
    {
        for (Item& item : list) {
            refill(item, next);
        }
    }

    template <class Item>
    static void refill(c10::optional<std::vector<Item>>& list, const at::Tensor*& next)
    {
        if (list) {
            refill(*list, next);
        }
    }

    bool needs_any(std::initializer_list<const char*> names) const;
    // Returns the place of the first.
    size_t keep(at::TensorList tensors);
    // Compiled autograd reuses a graph only where the formulas captured the same values.
    void note(c10::IValue value);
    Tensors add_outputs(Tensors tensors, bool is_differentiable, c10::optional<size_t> result);

    std::unique_ptr<Call> call_;
};

}  // namespace opgen
