#include "opgen/backward.h"

#include <algorithm>

#include <ATen/TensorSubclassLikeUtils.h>
#include <c10/core/impl/TorchDispatchModeTLS.h>
#include <torch/csrc/autograd/VariableTypeUtils.h>
#include <torch/csrc/autograd/functions/tensor.h>
#include <torch/library.h>

#include "opgen/backward_node.h"
#include "opgen/overlap.h"

namespace opgen {

at::Tensor as_view_of(const at::Tensor& base, const at::Tensor& result, bool is_writable)
{
    using torch::autograd::CreationMeta;
    const CreationMeta usual = at::GradMode::is_enabled() ? CreationMeta::DEFAULT : CreationMeta::NO_GRAD_MODE;
    return torch::autograd::as_view(
        base, result, /*is_bw_differentiable=*/true, /*is_fw_differentiable=*/true, nullptr, nullptr,
        is_writable ? usual : CreationMeta::MULTI_OUTPUT_NODE);
}

struct Step::State {
    const Record& record;
    const std::vector<bool>& needed;
    const std::vector<at::Tensor>& incoming;
    const std::vector<at::Tensor>& saved;
    std::vector<at::Tensor> outgoing;
    std::vector<bool> answered;
};

std::vector<at::Tensor> Step::run(
    const Record& record,
    const std::vector<bool>& needed,
    const std::vector<at::Tensor>& incoming,
    const std::vector<at::Tensor>& saved)
{
    State state{record,
                needed,
                incoming,
                saved,
                std::vector<at::Tensor>(needed.size()),
                std::vector<bool>(record.inputs.size())};
    Step step(state);
    record.formulas(step);
    // An argument that needs a gradient and has no formula would otherwise get zero, unnoticed.
    for (size_t place = 0; place < record.inputs.size(); ++place) {
        TORCH_CHECK(
            state.answered[place] || !step.needs(place), "derivatives.yaml has no formula for the argument ",
            record.inputs[place].first, " of ", record.op, "; give it one, or mark it non_differentiable");
    }
    return std::move(state.outgoing);
}

const at::Tensor& Step::saved(size_t place) const { return state_.saved.at(place); }

std::vector<at::Tensor> Step::saved(size_t first, size_t end) const
{
    return {state_.saved.begin() + first, state_.saved.begin() + end};
}

std::vector<at::Tensor> Step::grads(std::initializer_list<size_t> outputs) const
{
    std::vector<at::Tensor> grads;
    for (const size_t output : outputs) {
        for (const int64_t edge : state_.record.outputs[output]) {
            grads.push_back(edge == kNoEdge ? at::Tensor() : state_.incoming.at(edge));
        }
    }
    return grads;
}

void Step::give(const at::Tensor& gradient, const char* name) { set(name, {gradient}); }
void Step::give(const std::vector<at::Tensor>& gradients, const char* name) { set(name, tensors_in(gradients)); }

size_t Step::place_of(const char* name) const { return state_.record.place_of(name); }

bool Step::needs(size_t place) const
{
    const Edges& edges = state_.record.inputs[place].second;
    return std::any_of(
        edges.begin(), edges.end(), [&](int64_t edge) { return edge != kNoEdge && state_.needed[edge]; });
}

void Step::set(const char* name, const Tensors& gradients)
{
    const size_t place = place_of(name);
    const Edges& edges = state_.record.inputs[place].second;
    if (!needs(place)) {
        return;
    }
    TORCH_CHECK(
        gradients.size() == edges.size(), state_.record.op, ": ", name, " has ", edges.size(),
        " tensors, but its formula gave ", gradients.size());
    for (size_t index = 0; index < edges.size(); ++index) {
        if (edges[index] != kNoEdge && state_.needed[edges[index]]) {
            state_.outgoing[edges[index]] = gradients[index];
        }
    }
    state_.answered[place] = true;
}

namespace {

using torch::autograd::Edge;
using torch::autograd::edge_list;
using torch::autograd::impl::gradient_edge;

bool can_have_gradient(const at::Tensor& tensor)
{
    return tensor.defined() && (tensor.is_floating_point() || tensor.is_complex());
}

// The wrappers of torch.func have no storage, but do know what they are views of.
bool share_memory(const at::Tensor& a, const at::Tensor& b)
{
    const auto base = [](const at::Tensor& tensor) -> const at::TensorBase& {
        return tensor.is_view() ? tensor._base() : tensor;
    };
    const c10::Storage& storage = a.unsafeGetTensorImpl()->unsafe_storage();
    return base(a).is_same(base(b)) || (storage && storage.is_alias_of(b.unsafeGetTensorImpl()->unsafe_storage()));
}

bool are_same_elements(const at::Tensor& a, const at::Tensor& b)
{
    const auto is_real = [](const at::Tensor& tensor) {
        return !at::isTensorSubclassLike(tensor) && !tensor.is_meta() && tensor.numel() > 0;
    };
    return a.is_same(b) || (share_memory(a, b) && is_real(a) && is_real(b) && Footprint(a).is_same(Footprint(b)));
}

template <class Relation>
bool relates_to_any(const at::Tensor& tensor, const Tensors& others, const Relation& relation)
{
    return tensor.defined() &&
           std::any_of(others.begin(), others.end(), [&](const at::Tensor& other) { return relation(tensor, other); });
}

bool is_among(const at::Tensor& tensor, const Tensors& others)
{
    return relates_to_any(tensor, others, std::mem_fn(&at::Tensor::is_same));
}

// A node through which backward raises an error.
OpNodePointer refusal(const char* op, edge_list edges, std::string message)
{
    const auto record = std::make_shared<Record>();
    record->op = op;
    record->formulas = [message = std::move(message)](Step&) { TORCH_CHECK(false, message); };
    const auto node = make_node<OpNode>();
    node->record = record;
    node->set_next_edges(std::move(edges));
    return node;
}

at::Tensor set_history(const at::Tensor& result, const OpNodePointer& node)
{
    torch::autograd::impl::set_gradient_edge(result, Edge(node, node->add_input_metadata(result)));
    return result;
}

// Gives a written tensor its new history, and returns the tensor that is the node's output. torch lets the node that
// writes a view have no other output, so the graph records that the op made a new tensor, and copied it into the view.
at::Tensor rebase_history(const at::Tensor& written, const OpNodePointer& node)
{
    if (!written.is_view()) {
        torch::autograd::impl::rebase_history(written, Edge(node, node->add_input_metadata(written)));
        return written;
    }
    const at::Tensor made = set_history(written.tensor_data(), node);
    const auto copy = make_node<torch::autograd::CopyBackwards>();
    copy->src_options = made.options();
    copy->set_next_edges({gradient_edge(written), gradient_edge(made)});
    // A view works out its history anew only when the version changes, and it has just been asked for the old one.
    torch::autograd::impl::bump_version(written);
    torch::autograd::impl::rebase_history(written, Edge(copy, copy->add_input_metadata(written)));
    return made;
}

std::string no_second_derivative(c10::string_view op)
{
    return c10::str(
        "the second derivative of ", op, " is not implemented: a formula reads a result that has no gradient of its ",
        "own. Make that result differentiable, or compute it again in the formula; if it is constant, detach() it "
        "there");
}

using SavedResult = at::Tensor(const at::Tensor& result, const at::Tensor& input, c10::string_view op);

const c10::TypedOperatorHandle<SavedResult>& saved_result();

at::Tensor copy_saved_result(const at::Tensor& result, const at::Tensor&, c10::string_view) { return result.clone(); }

at::Tensor guard_saved_result(const at::Tensor& result, const at::Tensor& input, c10::string_view op)
{
    const at::Tensor copy = below_autograd(saved_result(), result, input, op);
    if (at::GradMode::is_enabled() && (result.requires_grad() || input.requires_grad())) {
        const char* const name = saved_result().schema().name().c_str();
        set_history(copy, refusal(name, {gradient_edge(result), gradient_edge(input)}, no_second_derivative(op)));
    }
    return copy;
}

// Every package shares such an op, so the first that needs it defines it.
template <auto Kernel, auto AutogradKernel>
auto shared_op(const std::string& name, const char* signature)
{
    const std::string qualified = "_opgen::" + name;
    if (!c10::Dispatcher::singleton().findSchema({qualified, ""})) {
        auto& library = *new torch::Library(torch::Library::FRAGMENT, "_opgen", c10::nullopt, __FILE__, __LINE__);
        library.def((name + signature).c_str());
        library.impl(name.c_str(), c10::DispatchKey::CompositeExplicitAutograd, Kernel);
        library.impl(name.c_str(), c10::DispatchKey::Autograd, AutogradKernel);
    }
    return find_op<std::remove_pointer_t<decltype(Kernel)>>(qualified.c_str(), "");
}

// Under torch.func each transform has a graph of its own, and only a call of an op reaches them all.
const c10::TypedOperatorHandle<SavedResult>& saved_result()
{
    static const auto op = shared_op<copy_saved_result, guard_saved_result>(
        "saved_result", "(Tensor result, Tensor input, str op) -> Tensor");
    return op;
}

const c10::TypedOperatorHandle<at::Tensor(const at::Tensor&)>& old_value();

at::Tensor copy_old_value(const at::Tensor& tensor) { return tensor.clone(); }

at::Tensor track_old_value(const at::Tensor& tensor)
{
    const at::Tensor copy = below_autograd(old_value(), tensor);
    if (at::GradMode::is_enabled() && tensor.requires_grad()) {
        const auto node = make_node<torch::autograd::CopyBackwards>();
        node->src_options = tensor.options();
        node->set_next_edges({Edge(), gradient_edge(tensor)});
        torch::autograd::impl::set_gradient_edge(copy, Edge(node, node->add_input_metadata(copy)));
    }
    return copy;
}

const c10::TypedOperatorHandle<at::Tensor(const at::Tensor&)>& old_value()
{
    static const auto op = shared_op<copy_old_value, track_old_value>("old_value", "(Tensor input) -> Tensor");
    return op;
}

// torch.compile would move a clone() into backward, where a graph's input has been overwritten. It leaves an op that
// it does not know where it is.
at::Tensor copy_before_write(const at::Tensor& tensor)
{
    using c10::impl::TorchDispatchModeTLS;
    const bool is_traced = TorchDispatchModeTLS::get_mode(c10::impl::TorchDispatchModeKey::FUNCTIONAL).has_value();
    return is_traced ? old_value().call(tensor) : tensor.clone();
}

}  // namespace

struct Backward::Call {
    struct Written {
        const char* name;
        at::Tensor tensor;
        Edge old_history;
    };

    const c10::FunctionSchema& schema;
    std::shared_ptr<Record> record = std::make_shared<Record>();
    OpNodePointer node = make_node<OpNode>();
    // The tensors of all arguments, of the differentiable ones, and of those that the op writes.
    Tensors arguments;
    Tensors inputs;
    Tensors overwritten;
    std::vector<Written> written;
    // What the op has given so far: all of it, and what has a gradient.
    Tensors results;
    Tensors outputs;
    bool has_run = false;
    // These can be saved only once they have their history. They come after the inputs among the node's saved tensors.
    Tensors results_to_save;

    void add_input(const Input& input)
    {
        Edges edges;
        for (const at::Tensor& tensor : input.tensors) {
            edges.push_back(tensor.defined() ? static_cast<int64_t>(inputs.size()) : kNoEdge);
            if (!tensor.defined()) {
                continue;
            }
            arguments.push_back(tensor);
            if (input.is_differentiable()) {
                inputs.push_back(tensor);
                node->add_next_edge(gradient_edge(tensor));
            }
            if (input.is_written()) {
                will_write(input.name, tensor);
            }
        }
        if (input.is_differentiable()) {
            record->inputs.emplace_back(input.name, std::move(edges));
        }
    }

    void will_write(const char* name, const at::Tensor& tensor)
    {
        TORCH_CHECK(
            !(tensor.is_leaf() && tensor.requires_grad()), record->op,
            " would overwrite a leaf tensor that requires grad");
        TORCH_CHECK(
            !relates_to_any(tensor, overwritten, are_same_elements), record->op, " would write ", name,
            " twice, under two names, so its formulas do not hold");
        torch::autograd::check_inplace(tensor, /*requires_grad=*/true);
        overwritten.push_back(tensor);
        written.push_back({name, tensor, gradient_edge(tensor)});
    }

    // A result needs a history of its own, so a body that returned an argument, or one tensor twice, costs a copy.
    at::Tensor separate(const at::Tensor& result, bool may_be_view) const
    {
        const bool is_taken = is_among(result, results);
        if (!is_taken && is_among(result, overwritten)) {
            return result;
        }
        const at::AutoDispatchBelowAutograd below;
        if (may_be_view) {
            return is_taken || is_among(result, arguments) ? result.alias() : result;
        }
        const bool is_shared =
            relates_to_any(result, arguments, share_memory) || relates_to_any(result, results, share_memory);
        return is_shared ? result.clone() : result;
    }

    // The result's values depend on the inputs, and no formula says how. A second derivative must not take it for a
    // constant.
    at::Tensor guarded(const at::Tensor& result) const
    {
        if (result.key_set().has(c10::DispatchKey::FuncTorchGradWrapper)) {
            at::Tensor copy = result;
            for (const at::Tensor& input : inputs) {
                copy = can_have_gradient(input) ? saved_result().call(copy, input, record->op) : copy;
            }
            return copy;
        }
        return set_history(
            result.tensor_data(), refusal(record->op, node->next_edges(), no_second_derivative(record->op)));
    }

    // No formula reads the gradient of this tensor's new value, and its old history no longer holds.
    void refuse_backward(const Written& argument) const
    {
        edge_list edges = node->next_edges();
        edges.push_back(argument.old_history);
        const std::string advice = c10::str(
            "Read grad_", argument.name, " in the formulas, or give it `false` in output_differentiability and pass a ",
            "tensor that does not require grad");
        const std::string message = c10::str(
            "the derivative for ", record->op, " is not implemented for the new value of ", argument.name,
            ", which it writes. ", advice);
        rebase_history(argument.tensor, refusal(record->op, std::move(edges), message));
    }
};

Backward::Backward(const c10::OperatorHandle& op, c10::ArrayRef<Input> inputs)
{
    const char* const name = op.schema().name().c_str();
    bool requires_grad = false;
    for (const Input& input : inputs) {
        for (const at::Tensor& tensor : input.tensors) {
            if (tensor.defined() && (input.is_differentiable() || input.is_written())) {
                TORCH_CHECK_NOT_IMPLEMENTED(
                    !tensor._fw_grad(0).defined(), name, " does not support forward-mode autograd");
                requires_grad |= tensor.requires_grad();
            }
        }
    }
    if (!requires_grad || !at::GradMode::is_enabled()) {
        return;
    }
    call_.reset(new Call{op.schema()});
    call_->record->op = name;
    call_->node->record = call_->record;
    // The edges are taken now, before the op writes anything.
    for (const Input& input : inputs) {
        call_->add_input(input);
    }
}

Backward::~Backward() = default;

bool Backward::needs_any(std::initializer_list<const char*> names) const
{
    const auto is_needed = [&](int64_t edge) { return edge != kNoEdge && call_->node->should_compute_output(edge); };
    return std::any_of(names.begin(), names.end(), [&](const char* name) {
        const Edges& edges = call_->record->inputs[call_->record->place_of(name)].second;
        return std::any_of(edges.begin(), edges.end(), is_needed);
    });
}

size_t Backward::keep(at::TensorList tensors)
{
    Call& call = *call_;
    note(static_cast<int64_t>(tensors.size()));
    const size_t first = call.node->saved.size() + call.results_to_save.size();
    for (const at::Tensor& tensor : tensors) {
        if (call.has_run) {
            call.results_to_save.push_back(tensor);
        } else {
            const bool will_change = relates_to_any(tensor, call.overwritten, share_memory);
            call.node->save(will_change ? copy_before_write(tensor) : tensor, /*is_output=*/false);
        }
    }
    return first;
}

void Backward::note(c10::IValue value) { call_->record->captured.push_back(std::move(value)); }

Geometry Backward::measure(const at::Tensor& tensor)
{
    const Geometry geometry(tensor);
    std::vector<c10::IValue>& captured = call_->record->captured;
    captured.insert(
        captured.end(), {geometry.defined(), geometry.sym_sizes(), geometry.scalar_type(), geometry.device()});
    return geometry;
}

Tensors Backward::add_outputs(Tensors tensors, bool is_differentiable, c10::optional<size_t> result)
{
    Call& call = *call_;
    call.has_run = true;
    const bool may_be_view = result && call.schema.returns().at(*result).alias_info() != nullptr;
    const edge_list& inputs = call.node->next_edges();
    const bool has_source = std::any_of(inputs.begin(), inputs.end(), std::mem_fn(&Edge::is_valid));
    Edges& edges = call.record->outputs.emplace_back();
    for (at::Tensor& tensor : tensors) {
        edges.push_back(kNoEdge);
        if (!can_have_gradient(tensor)) {
            continue;
        }
        tensor = call.separate(tensor, may_be_view);
        call.results.push_back(tensor);
        if (is_differentiable && (has_source || is_among(tensor, call.overwritten))) {
            edges.back() = static_cast<int64_t>(call.outputs.size());
            call.outputs.push_back(tensor);
        }
    }
    return tensors;
}

void Backward::attach(std::function<void(Step&)> formulas)
{
    Call& call = *call_;
    call.record->formulas = std::move(formulas);
    for (at::Tensor& result : call.results_to_save) {
        if (can_have_gradient(result) && !is_among(result, call.outputs)) {
            result = call.guarded(result);
        }
    }
    // These stand for the outputs in the node's eyes.
    Tensors made;
    for (const at::Tensor& output : call.outputs) {
        const bool is_written = is_among(output, call.overwritten);
        made.push_back(is_written ? rebase_history(output, call.node) : set_history(output, call.node));
    }
    for (const Call::Written& argument : call.written) {
        // One that the entry calls non-differentiable stays outside the graph, unless it came with a history.
        const bool is_buffer = is_among(argument.tensor, call.results) && !argument.old_history.is_valid();
        if (can_have_gradient(argument.tensor) && !is_among(argument.tensor, call.outputs) && !is_buffer) {
            call.refuse_backward(argument);
        }
    }
    for (const at::Tensor& result : call.results_to_save) {
        const auto is_it = [&](const at::Tensor& output) { return output.is_same(result); };
        const size_t place = std::find_if(call.outputs.begin(), call.outputs.end(), is_it) - call.outputs.begin();
        const bool is_output = place < made.size();
        call.node->save(is_output ? made[place] : result, is_output);
    }
}

}  // namespace opgen
