#include "opgen/backward.h"

#include <algorithm>
#include <cstring>

#include <torch/csrc/autograd/VariableTypeUtils.h>
#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/saved_variable.h>
#include <torch/csrc/dynamo/compiled_autograd.h>
#include <torch/version.h>

namespace opgen {

// For each tensor of an argument or a result: its place among the node's edges, or kNoEdge.
using Edges = c10::SmallVector<int64_t, 1>;
constexpr int64_t kNoEdge = -1;

struct Record {
    const char* op = nullptr;
    c10::SmallVector<std::pair<const char*, Edges>, 4> inputs;
    c10::SmallVector<Edges, 2> outputs;
    std::vector<c10::IValue> captured;
    std::function<void(Step&)> formulas;
};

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

std::vector<at::Tensor> Step::grads_of(size_t result) const
{
    std::vector<at::Tensor> grads;
    for (const int64_t edge : state_.record.outputs[result]) {
        grads.push_back(edge == kNoEdge ? at::Tensor() : state_.incoming.at(edge));
    }
    return grads;
}

std::vector<at::Tensor> Step::grads() const
{
    std::vector<at::Tensor> all;
    for (size_t result = 0; result < state_.record.outputs.size(); ++result) {
        const auto grads = grads_of(result);
        all.insert(all.end(), grads.begin(), grads.end());
    }
    return all;
}

void Step::give(const at::Tensor& gradient, const char* name) { set(name, {gradient}); }
void Step::give(const std::vector<at::Tensor>& gradients, const char* name) { set(name, tensors_in(gradients)); }

size_t Step::place_of(const char* name) const
{
    const auto& inputs = state_.record.inputs;
    const auto is_named = [&](const auto& input) { return std::strcmp(input.first, name) == 0; };
    const auto found = std::find_if(inputs.begin(), inputs.end(), is_named);
    TORCH_CHECK(found != inputs.end(), state_.record.op, " has no differentiable argument called ", name);
    return found - inputs.begin();
}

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

using torch::autograd::variable_list;

bool is_among(const at::Tensor& tensor, const Tensors& tensors)
{
    return std::any_of(tensors.begin(), tensors.end(), [&](const at::Tensor& other) { return other.is_same(tensor); });
}

// All that one run of a node's formulas takes, but for tensors. Compiled autograd keeps it after the node is gone.
struct Run {
    std::shared_ptr<const Record> record;
    std::vector<bool> needed;
    // Of an op with several results, any may have no gradient, and formulas get zeros for that.
    std::vector<std::pair<std::vector<c10::SymInt>, at::TensorOptions>> results;

    variable_list operator()(variable_list grads, const variable_list& saved) const
    {
        if (std::none_of(grads.begin(), grads.end(), std::mem_fn(&at::Tensor::defined))) {
            return variable_list(needed.size());
        }
        for (size_t place = 0; place < grads.size(); ++place) {
            if (!grads[place].defined()) {
                grads[place] = at::zeros_symint(results[place].first, results[place].second);
            }
        }
        return Step::run(*record, needed, grads, saved);
    }
};

struct OpNode : torch::autograd::TraceableFunction {
    std::shared_ptr<const Record> record;
    std::vector<torch::autograd::SavedVariable> saved;
    std::vector<bool> is_result;

    std::string name() const override { return c10::str(record->op, "_backward"); }

    variable_list apply(variable_list&& grads) override
    {
        const std::lock_guard<std::mutex> lock(mutex_);
        return next_run()(std::move(grads), unpacked());
    }

    void release_variables() override
    {
        const std::lock_guard<std::mutex> lock(mutex_);
        std::for_each(saved.begin(), saved.end(), std::mem_fn(&torch::autograd::SavedVariable::reset_data));
    }

    // What makes one compiled graph differ from another. Every op's node has this one type.
    void compiled_args(torch::dynamo::autograd::CompiledNodeArgs& arguments) const override
    {
        const Run run = next_run();
        std::ostringstream key;
        key << record->op << record->formulas.target_type().name() << c10::Join("", run.needed);
        for (const auto& [name, edges] : record->inputs) {
            key << name << at::IntArrayRef(edges);
        }
        for (const Edges& edges : record->outputs) {
            key << at::IntArrayRef(edges);
        }
        for (const auto& [size, options] : run.results) {
            key << c10::SymIntArrayRef(size) << options;
        }
        for (const c10::IValue& value : record->captured) {
            key << ' ' << value;
        }
        arguments.collect(key.str());
        for (size_t place = 0; place < saved.size(); ++place) {
            arguments.collect(saved[place], is_result[place]);
        }
    }

    variable_list apply_with_saved(
        const variable_list& grads, torch::dynamo::autograd::SwapSavedVariables& swap) override
    {
        using namespace torch::dynamo::autograd;
        swap.before(saved);
        PackedArgs packer;
        packer.pack(unpacked());
        const std::vector<c10::IValue> packed = std::move(packer).vec();
        const auto function = [run = next_run()](const variable_list& grads, const std::vector<c10::IValue>& packed) {
            return run(grads, PackedArgs(packed).unpack<variable_list>());
        };
        const auto& compiler = getPyCompilerInterface();
        // As a custom function it is bound under a new name each time, which a closure needs.
        const std::string bound = compiler->bind_function(
            swap.get_py_compiler(), "OpgenBackward", function, {packed[0].type()}, /*is_custom_function=*/true);
        const auto edges = IValuePacker<std::vector<std::optional<torch::autograd::InputMetadata>>>::pack(
            get_input_metadata(next_edges()));
        auto gradients =
            compiler->call_function(swap.get_py_compiler(), "apply_functional", bound, grads, packed, edges);
        swap.after(saved);
        return gradients;
    }

    Run next_run() const
    {
        Run run{record, std::vector<bool>(num_outputs()), {}};
        for (size_t edge = 0; edge < num_outputs(); ++edge) {
            run.needed[edge] = task_should_compute_output(edge);
        }
        for (size_t place = 0; num_inputs() > 1 && place < num_inputs(); ++place) {
            const auto& result = input_metadata(place);
            run.results.emplace_back(result.shape_as_dim_vector().vec(), result.options());
        }
        return run;
    }

    variable_list unpacked()
    {
        variable_list tensors;
        for (const torch::autograd::SavedVariable& variable : saved) {
            tensors.push_back(variable.unpack(getptr()));
        }
        return tensors;
    }
};

// Nodes count their own references from torch 2.13. Before that, a long graph needs torch's deleter to spare the stack.
auto make_node()
{
#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 13
    return std::shared_ptr<OpNode>(new OpNode, torch::autograd::deleteNode);
#else
    return c10::make_intrusive<OpNode>();
#endif
}

}  // namespace

struct Backward::Call {
    std::shared_ptr<Record> record = std::make_shared<Record>();
    torch::autograd::edge_list edges;
    Tensors inputs;
    Tensors outputs;
    Tensors written;
    Tensors saved;

    // torch takes the first edge of a node that writes a view to be that view's.
    void put_first(const at::Tensor& view)
    {
        TORCH_CHECK(
            outputs.size() == 1, record->op, " writes a view, so it can have no other result that needs a gradient");
        const auto is_view = [&](const at::Tensor& input) { return input.is_same(view); };
        const int64_t place = std::find_if(inputs.begin(), inputs.end(), is_view) - inputs.begin();
        std::swap(edges.front(), edges.at(place));
        for (auto& input : record->inputs) {
            for (int64_t& edge : input.second) {
                edge = edge == place ? 0 : edge == 0 ? place : edge;
            }
        }
    }
};

Backward::Backward(const char* op, std::initializer_list<Argument> inputs)
{
    bool requires_grad = false;
    for (const Argument& input : inputs) {
        for (const at::Tensor& tensor : input.tensors) {
            TORCH_CHECK_NOT_IMPLEMENTED(
                !tensor.defined() || !tensor._fw_grad(0).defined(), op, " does not support forward-mode autograd");
            requires_grad |= tensor.defined() && tensor.requires_grad();
        }
    }
    if (!requires_grad || !at::GradMode::is_enabled()) {
        return;
    }
    call_ = std::make_unique<Call>();
    call_->record->op = op;
    // The edges are taken now, before the op writes anything.
    for (const Argument& input : inputs) {
        Edges& edges = call_->record->inputs.emplace_back(input.name, Edges()).second;
        for (const at::Tensor& tensor : input.tensors) {
            edges.push_back(tensor.defined() ? static_cast<int64_t>(call_->edges.size()) : kNoEdge);
            if (tensor.defined()) {
                call_->inputs.push_back(tensor);
                call_->edges.push_back(torch::autograd::impl::gradient_edge(tensor));
            }
        }
    }
}

Backward::~Backward() = default;

std::vector<at::Tensor> Backward::copies_of(at::TensorList tensors)
{
    std::vector<at::Tensor> copies;
    for (const at::Tensor& tensor : tensors) {
        copies.push_back(tensor.clone());
    }
    return copies;
}

size_t Backward::keep(at::TensorList tensors)
{
    note(static_cast<int64_t>(tensors.size()));
    call_->saved.append(tensors.begin(), tensors.end());
    return call_->saved.size() - tensors.size();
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

void Backward::add_written(const Tensors& tensors)
{
    for (const at::Tensor& tensor : tensors) {
        if (tensor.defined()) {
            TORCH_CHECK(
                !(tensor.is_leaf() && tensor.requires_grad()), call_->record->op,
                " would overwrite a leaf tensor that requires grad");
            torch::autograd::check_inplace(tensor, /*requires_grad=*/true);
            call_->written.push_back(tensor);
        }
    }
}

void Backward::add_outputs(const Tensors& tensors, bool is_differentiable)
{
    Edges& edges = call_->record->outputs.emplace_back();
    Tensors& outputs = call_->outputs;
    for (const at::Tensor& tensor : tensors) {
        // An argument that is returned as it came keeps the history that it has.
        const bool has_edge = is_differentiable && tensor.defined() &&
                              (tensor.is_floating_point() || tensor.is_complex()) &&
                              (is_among(tensor, call_->written) || !is_among(tensor, call_->inputs));
        // A tensor that is written and also returned is one output.
        const auto is_it = [&](const at::Tensor& other) { return other.is_same(tensor); };
        const auto place = std::find_if(outputs.begin(), outputs.end(), is_it);
        edges.push_back(has_edge ? place - outputs.begin() : kNoEdge);
        if (has_edge && place == outputs.end()) {
            outputs.push_back(tensor);
        }
    }
}

void Backward::attach(std::function<void(Step&)> formulas)
{
    Call& call = *call_;
    if (call.outputs.empty()) {
        return;
    }
    const auto is_written_view = [&](const at::Tensor& tensor) {
        return tensor.is_view() && is_among(tensor, call.written);
    };
    if (const auto view = std::find_if(call.outputs.begin(), call.outputs.end(), is_written_view);
        view != call.outputs.end()) {
        call.put_first(*view);
    }
    call.record->formulas = std::move(formulas);
    const auto node = make_node();
    node->record = call.record;
    node->set_next_edges(std::move(call.edges));
    for (const at::Tensor& output : call.outputs) {
        torch::autograd::Edge edge(node, node->add_input_metadata(output));
        if (is_among(output, call.written)) {
            torch::autograd::impl::rebase_history(output, std::move(edge));
        } else {
            torch::autograd::impl::set_gradient_edge(output, std::move(edge));
        }
    }
    for (const at::Tensor& tensor : call.saved) {
        const bool is_result = is_among(tensor, call.outputs);
        node->is_result.push_back(is_result);
        node->saved.emplace_back(tensor, is_result, is_result && is_written_view(tensor));
    }
}

}  // namespace opgen
