// Joins an op's results to the autograd graph. The op has already run by then, so one
// torch::autograd::Function serves ops of every signature, and the formulas are a closure.

#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/autograd/custom_function.h>

#include "opgen/tensors.h"

namespace opgen {

template <class Signature>
c10::TypedOperatorHandle<Signature> find_op(const char* name, const char* overload)
{
    return c10::Dispatcher::singleton().findSchemaOrThrow(name, overload).typed<Signature>();
}

template <class Handle, class... Arguments>
auto below_autograd(const Handle& op, const Arguments&... arguments)
{
    const at::AutoDispatchBelowAutograd below;
    return op.call(arguments...);
}

// For each tensor of an argument or a result: its place among the node's edges, or kNoEdge.
using Edges = std::vector<int64_t>;
constexpr int64_t kNoEdge = -1;

class Step;

// What a node of the graph knows about its op. It holds no tensor.
struct Record : torch::CustomClassHolder {
    const char* op = nullptr;
    std::vector<std::pair<const char*, Edges>> inputs;
    std::vector<Edges> outputs;
    size_t input_count = 0;
    std::function<void(Step&)> formulas;
};

// One run of an op's backward.
class Step {
public:
    Step(const Record& record, torch::autograd::AutogradContext& context, std::vector<at::Tensor> incoming)
        : record_(record),
          context_(context),
          incoming_(std::move(incoming)),
          saved_(context.get_saved_variables()),
          outgoing_(record.input_count),
          answered_(record.inputs.size())
    {
    }

    const at::Tensor& saved(size_t place) const { return saved_.at(place); }

    // The gradients of one differentiable result, and of all of them.
    std::vector<at::Tensor> grads_of(size_t result) const
    {
        std::vector<at::Tensor> grads;
        for (const int64_t edge : record_.outputs.at(result)) {
            grads.push_back(edge == kNoEdge ? at::Tensor() : incoming_.at(edge));
        }
        return grads;
    }

    std::vector<at::Tensor> grads() const
    {
        std::vector<at::Tensor> all;
        for (size_t result = 0; result < record_.outputs.size(); ++result) {
            const auto grads = grads_of(result);
            all.insert(all.end(), grads.begin(), grads.end());
        }
        return all;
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

    void give(const at::Tensor& gradient, const char* name) { set(name, {gradient}); }
    void give(const std::vector<at::Tensor>& gradients, const char* name) { set(name, tensors_in(gradients)); }

    template <class... Gradients, class... Names>
    void give(const std::tuple<Gradients...>& gradients, Names... names)
    {
        give_each(gradients, std::index_sequence_for<Names...>(), names...);
    }

    // An argument that needs a gradient and has no formula would otherwise get zero, unnoticed.
    std::vector<at::Tensor> finish()
    {
        for (size_t place = 0; place < answered_.size(); ++place) {
            TORCH_CHECK(
                answered_[place] || !needs(place), "derivatives.yaml has no formula for the argument ",
                record_.inputs[place].first, " of ", record_.op, "; give it one, or mark it non_differentiable");
        }
        return std::move(outgoing_);
    }

private:
    size_t place_of(const char* name) const
    {
        const auto is_named = [&](const auto& input) { return std::strcmp(input.first, name) == 0; };
        return std::find_if(record_.inputs.begin(), record_.inputs.end(), is_named) - record_.inputs.begin();
    }

    bool needs(size_t place) const
    {
        const Edges& edges = record_.inputs.at(place).second;
        return std::any_of(edges.begin(), edges.end(), [&](int64_t edge) {
            return edge != kNoEdge && context_.needs_input_grad(edge);
        });
    }

    void set(const char* name, const Tensors& gradients)
    {
        const size_t place = place_of(name);
        const Edges& edges = record_.inputs.at(place).second;
        if (!needs(place)) {
            return;
        }
        TORCH_CHECK(
            gradients.size() == edges.size(), record_.op, ": ", name, " has ", edges.size(),
            " tensors, but its formula gave ", gradients.size());
        for (size_t at = 0; at < edges.size(); ++at) {
            if (edges[at] != kNoEdge && context_.needs_input_grad(edges[at])) {
                outgoing_[edges[at]] = gradients[at];
            }
        }
        answered_[place] = true;
    }

    template <class Tuple, size_t... Places, class... Names>
    void give_each(const Tuple& gradients, std::index_sequence<Places...>, Names... names)
    {
        (set(names, tensors_in(std::get<Places>(gradients))), ...);
    }

    const Record& record_;
    torch::autograd::AutogradContext& context_;
    std::vector<at::Tensor> incoming_;
    std::vector<at::Tensor> saved_;
    std::vector<at::Tensor> outgoing_;
    std::vector<bool> answered_;
};

// Gathers, during one call, what its backward will need.
class Backward {
public:
    Backward(const char* op, std::initializer_list<Argument> inputs)
    {
        for (const Argument& input : inputs) {
            for (const at::Tensor& tensor : input.tensors) {
                // A forward-mode tangent has to reach the Function, which refuses it.
                is_needed_ |= tensor.defined() &&
                              ((tensor.requires_grad() && at::GradMode::is_enabled()) || tensor._fw_grad(0).defined());
            }
        }
        if (is_needed_) {
            record_ = c10::make_intrusive<Record>();
            record_->op = op;
            for (const Argument& input : inputs) {
                record_->inputs.emplace_back(input.name, add_edges(input.tensors, inputs_, false));
            }
            record_->input_count = inputs_.size();
        }
    }

    bool is_needed() const { return is_needed_; }

    template <class Value>
    void will_write(const Value& value)
    {
        for (const at::Tensor& tensor : tensors_in(value)) {
            if (tensor.defined()) {
                TORCH_CHECK(
                    !(tensor.is_leaf() && tensor.requires_grad()), record_->op,
                    " would overwrite a leaf tensor that requires grad");
                written_.push_back(tensor);
            }
        }
    }

    // Each `save` gives a function that takes the Step, and returns the value as formulas use it.
    auto save(const at::Tensor& tensor)
    {
        saved_.push_back(tensor);
        return [place = saved_.size() - 1](const Step& step) { return step.saved(place); };
    }

    // As in PyTorch's own formulas, an absent tensor is an undefined one.
    auto save(const c10::optional<at::Tensor>& tensor) { return save(tensor.value_or(at::Tensor())); }

    auto save(at::TensorList tensors)
    {
        const size_t first = saved_.size();
        saved_.insert(saved_.end(), tensors.begin(), tensors.end());
        return [first, end = saved_.size()](const Step& step) {
            std::vector<at::Tensor> list;
            for (size_t place = first; place < end; ++place) {
                list.push_back(step.saved(place));
            }
            return list;
        };
    }

    auto save(const std::vector<at::Tensor>& tensors) { return save(at::TensorList(tensors)); }
    auto save(const c10::optional<at::TensorList>& tensors) { return save(tensors.value_or(at::TensorList())); }

    auto save(const c10::List<c10::optional<at::Tensor>>& tensors)
    {
        return [restore = save(at::TensorList(tensors_in(tensors)))](const Step& step) {
            c10::List<c10::optional<at::Tensor>> list;
            for (const at::Tensor& tensor : restore(step)) {
                list.push_back(tensor.defined() ? c10::make_optional(tensor) : c10::nullopt);
            }
            return list;
        };
    }

    // Lists and strings arrive as views, so a copy is kept for them to view.
    template <class Item>
    auto save(at::ArrayRef<Item> items)
    {
        return [kept = items.vec()](const Step&) { return at::ArrayRef<Item>(kept); };
    }

    auto save(c10::string_view text)
    {
        return [kept = std::string(text)](const Step&) { return c10::string_view(kept); };
    }

    template <class Item>
    auto save(const c10::OptionalArrayRef<Item>& items)
    {
        return [present = items.has_value(), restore = save(items.value_or(at::ArrayRef<Item>()))](const Step& step) {
            return present ? c10::OptionalArrayRef<Item>(restore(step)) : c10::OptionalArrayRef<Item>();
        };
    }

    template <class Value>
    auto save(const c10::optional<Value>& value)
    {
        return [restore = value ? c10::make_optional(save(*value)) : c10::nullopt](const Step& step) {
            return restore ? c10::optional<Value>((*restore)(step)) : c10::optional<Value>();
        };
    }

    template <class Value>
    auto save(const Value& value)
    {
        return [value](const Step&) { return value; };
    }

    // For what the op is about to overwrite.
    auto save_copy(const at::Tensor& tensor) { return save(tensor.defined() ? tensor.clone() : tensor); }
    auto save_copy(const c10::optional<at::Tensor>& tensor) { return save_copy(tensor.value_or(at::Tensor())); }

    auto save_copy(at::TensorList tensors)
    {
        std::vector<at::Tensor> copies;
        std::transform(tensors.begin(), tensors.end(), std::back_inserter(copies), [](const at::Tensor& tensor) {
            return tensor.clone();
        });
        return save(copies);
    }

    template <class Value>
    void add_output(const Value& value, bool is_differentiable = true)
    {
        Tensors tensors = tensors_in(value);
        record_->outputs.push_back(
            is_differentiable ? add_edges(tensors, outputs_, true) : Edges(tensors.size(), kNoEdge));
    }

    void attach(std::function<void(Step&)> formulas)
    {
        record_->formulas = std::move(formulas);
        if (!outputs_.empty()) {
            Op::apply(at::TensorList(inputs_), this);
        }
    }

private:
    struct Op : torch::autograd::Function<Op> {
        static std::vector<at::Tensor> forward(
            torch::autograd::AutogradContext* context, at::TensorList, Backward* call)
        {
            std::vector<at::Tensor> dirty;
            std::copy_if(
                call->written_.begin(), call->written_.end(), std::back_inserter(dirty), [&](const at::Tensor& tensor) {
                    return std::any_of(call->outputs_.begin(), call->outputs_.end(), [&](const at::Tensor& output) {
                        return output.is_same(tensor);
                    });
                });
            context->mark_dirty(dirty);
            context->save_for_backward(call->saved_);
            context->saved_data["record"] = c10::IValue::make_capsule(call->record_);
            return call->outputs_;
        }

        static std::vector<at::Tensor> backward(
            torch::autograd::AutogradContext* context, std::vector<at::Tensor> grads)
        {
            const auto capsule = context->saved_data["record"].toCapsule();
            const auto& record = static_cast<const Record&>(*capsule);
            Step step(record, *context, std::move(grads));
            record.formulas(step);
            auto gradients = step.finish();
            // One more, for the pointer that forward takes.
            gradients.emplace_back();
            return gradients;
        }
    };

    static Edges add_edges(const Tensors& tensors, std::vector<at::Tensor>& all, bool are_outputs)
    {
        Edges edges;
        for (const at::Tensor& tensor : tensors) {
            const bool has_edge =
                tensor.defined() && (!are_outputs || tensor.is_floating_point() || tensor.is_complex());
            // A tensor that is written and also returned is one output.
            const auto is_it = [&](const at::Tensor& other) { return are_outputs && other.is_same(tensor); };
            const auto place = std::find_if(all.begin(), all.end(), is_it);
            edges.push_back(has_edge ? place - all.begin() : kNoEdge);
            if (has_edge && place == all.end()) {
                all.push_back(tensor);
            }
        }
        return edges;
    }

    bool is_needed_ = false;
    c10::intrusive_ptr<Record> record_;
    std::vector<at::Tensor> inputs_;
    std::vector<at::Tensor> outputs_;
    std::vector<at::Tensor> written_;
    std::vector<at::Tensor> saved_;
};

}  // namespace opgen
