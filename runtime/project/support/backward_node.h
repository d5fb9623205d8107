// The one kind of node that every op adds to the autograd graph. Only backward.cpp includes this, since torch's
// headers for it are slow to compile.

#pragma once

#include <algorithm>
#include <cstring>

#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/saved_variable.h>
#include <torch/csrc/dynamo/compiled_autograd.h>
#include <torch/version.h>

#include "opgen/backward.h"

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

    size_t place_of(const char* name) const
    {
        const auto is_named = [&](const auto& input) { return std::strcmp(input.first, name) == 0; };
        const auto found = std::find_if(inputs.begin(), inputs.end(), is_named);
        TORCH_CHECK(found != inputs.end(), op, " has no differentiable argument called ", name);
        return found - inputs.begin();
    }
};

namespace {

using torch::autograd::variable_list;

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

    void save(const at::Tensor& tensor, bool is_output)
    {
        saved.emplace_back(tensor, is_output);
        is_result.push_back(is_output);
    }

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
template <class Node>
auto make_node()
{
#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 13
    return std::shared_ptr<Node>(new Node, torch::autograd::deleteNode);
#else
    return c10::make_intrusive<Node>();
#endif
}

using OpNodePointer = decltype(make_node<OpNode>());

}  // namespace
}  // namespace opgen
