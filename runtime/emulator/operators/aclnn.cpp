// Does what CANN does with a call of a custom operator: finds the supported combination, tiles, and launches.
// It also runs an inference that opgen wrote, which CANN does only in a graph, and refuses outputs that differ from it.

#include "aclnn.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <stdexcept>

#include "base/err_msg.h"
#include "contiguous_copy.h"
#include "initial_value.h"
#include "kernel_call.h"
#include "machine/crashes.h"
#include "machine/runtime.h"

namespace opgen::host {

// What CANN does on the stream before the kernel.
using Step = std::function<void()>;

struct Executor {
    // Null if there is nothing to write.
    RunKernel kernel = nullptr;
    std::shared_ptr<KernelCall> call = std::make_shared<KernelCall>();
    uint64_t workspace_size = 0;
    std::vector<Step> steps;
};

namespace {

using std::runtime_error;

struct Operand {
    const ops::OpParamDef& definition;
    std::vector<const aclTensor*> tensors;
    bool is_strided = false;
    // The tensor that was made of a ValueDepend input's list.
    std::shared_ptr<const aclTensor> made = nullptr;
};

struct Call {
    std::vector<Operand> inputs, outputs;
    gert::ExtendedKernelContext context;

    std::vector<Operand> operands() const
    {
        std::vector<Operand> all = inputs;
        for (const Operand& output : outputs) all.push_back(output);
        return all;
    }

    // One input's AutoContiguous holds for all.
    bool gathers(const Operand& operand) const
    {
        const auto asks = [](const Operand& input) { return input.definition.is_made_contiguous; };
        return !writes(operand) && std::any_of(inputs.begin(), inputs.end(), asks);
    }

    bool writes(const Operand& operand) const
    {
        return std::any_of(outputs.begin(), outputs.end(), [&](const Operand& each) {
            return each.definition.name == operand.definition.name;
        });
    }
};

gert::Tensor describe(const aclTensor& tensor)
{
    gert::Shape shape;
    shape.dims = tensor.sizes;
    return {{shape, shape}, {}, static_cast<ge::DataType>(tensor.type)};
}

// Gives null unless `argument` is a list of `Item`. The tensor owns its copy of the list.
template <class Item>
std::shared_ptr<const aclTensor> tensor_of(const Argument& argument, ge::DataType type)
{
    const auto list = std::get_if<const std::vector<Item>*>(&argument);
    if (!list || !*list) return nullptr;
    const int64_t count = (*list)->size();
    const std::shared_ptr<void> items = aligned_memory(count * sizeof(Item));
    std::copy_n((*list)->begin(), count, static_cast<Item*>(items.get()));
    return {
        new aclTensor{{count}, {1}, 0, static_cast<opgen_host::DataType>(type), ge::FORMAT_ND, items.get(), nullptr},
        [items](const aclTensor* tensor) { delete tensor; }};
}

Operand operand(const ops::OpParamDef& definition, const Argument& argument)
{
    Operand operand{definition, {}};
    for (const auto& made :
         {tensor_of<int64_t>(argument, ge::DT_INT64), tensor_of<float>(argument, ge::DT_FLOAT),
          tensor_of<bool>(argument, ge::DT_BOOL)}) {
        if (made) operand.made = made;
    }
    if (definition.count == ops::DYNAMIC) {
        if (const aclTensorList* list = std::get<const aclTensorList*>(argument)) {
            for (const auto& tensor : *list) operand.tensors.push_back(tensor.get());
        }
    } else {
        const auto given = std::get_if<const aclTensor*>(&argument);
        const aclTensor* tensor = given ? *given : operand.made.get();
        if (tensor || definition.count == ops::REQUIRED) operand.tensors.push_back(tensor);
    }
    if (std::count(operand.tensors.begin(), operand.tensors.end(), nullptr))
        throw runtime_error(definition.name + " is null");
    return operand;
}

// As a context holds an attribute.
struct Store {
    using Stored = std::shared_ptr<const void>;
    const ops::OpAttrDef& definition;

    Stored operator()(int64_t number) { return std::make_shared<int64_t>(number); }
    Stored operator()(double number) { return std::make_shared<float>(number); }
    Stored operator()(bool flag) { return std::make_shared<bool>(flag); }
    Stored operator()(char* given)
    {
        const char* const text = or_default<char>(given, definition.text.c_str());
        return copy<char>(text, std::strlen(text) + 1);
    }
    Stored operator()(const aclTensor*) { throw runtime_error("a tensor is passed for an attribute"); }
    Stored operator()(const aclTensorList*) { throw runtime_error("a list of tensors is passed for an attribute"); }

    template <class Item>
    Stored operator()(const std::vector<Item>* given)
    {
        const std::vector<Item>* const items = or_default(given, &std::get<std::vector<Item>>(definition.list));
        return std::make_shared<gert::ContinuousVector>(
            gert::ContinuousVector{copy<Item>(items->begin(), items->size()), items->size()});
    }

    template <class Value>
    const Value* or_default(const Value* given, const Value* otherwise) const
    {
        if (!given && definition.is_required) throw runtime_error(definition.name + " is null");
        return given ? given : otherwise;
    }

    template <class Item, class Iterator>
    static Stored copy(Iterator first, size_t count)
    {
        std::shared_ptr<Item[]> items(new Item[count]);
        std::copy_n(first, count, items.get());
        return items;
    }
};

// Inputs, attributes and then outputs; an output that has the name of an input is not passed again.
Call read(const ops::OpDef& definition, const std::vector<Argument>& arguments)
{
    Call call{{}, {}, {definition.op_type, {}, {}, {}}};
    size_t next = 0;
    for (const auto& input : definition.inputs) {
        call.inputs.push_back(operand(input, arguments.at(next++)));
        call.inputs.back().is_strided = input.is_strided || definition.core.strided.count(input.name);
    }
    for (const auto& attribute : definition.attributes) {
        call.context.attributes.values.push_back(std::visit(Store{attribute}, arguments.at(next++)));
    }
    for (const auto& output : definition.outputs) {
        const auto is_same = [&](const Operand& input) { return input.definition.name == output.name; };
        const auto input = std::find_if(call.inputs.begin(), call.inputs.end(), is_same);
        call.outputs.push_back(
            input == call.inputs.end() ? operand(output, arguments.at(next++))
                                       : Operand{output, input->tensors, input->is_strided});
    }
    for (auto [operands, described] :
         {std::pair(&call.inputs, &call.context.inputs), std::pair(&call.outputs, &call.context.outputs)}) {
        for (const Operand& operand : *operands) {
            described->emplace_back().is_list = operand.definition.count == ops::DYNAMIC;
            for (const aclTensor* tensor : operand.tensors) described->back().push_back(describe(*tensor));
            if (operand.made) described->back()[0].values = operand.made->storage;
        }
    }
    return call;
}

int build_for(const Call& call, const std::vector<Combination>& combinations)
{
    const std::vector<Operand> operands = call.operands();
    bool is_supported = false;
    for (const Combination& combination : combinations) {
        const auto fits = [](const Operand& operand, ge::DataType type) {
            const auto has_type = [&](const aclTensor* tensor) { return describe(*tensor).type == type; };
            return std::all_of(operand.tensors.begin(), operand.tensors.end(), has_type);
        };
        if (!std::equal(operands.begin(), operands.end(), combination.types.begin(), fits)) continue;
        if (combination.build) return *combination.build;
        is_supported = true;
    }
    if (is_supported) {
        throw runtime_error("it has too many combinations for the host to build all; add a sample with these dtypes");
    }
    throw runtime_error("no combination in `supports` has these dtypes in the format ND or NCHW");
}

void check_inference(const ops::OpDef& definition, const Call& call)
{
    if (!definition.infer_shape) return;
    gert::InferShapeContext shapes{call.context};
    gert::InferDataTypeContext types{call.context};
    if (definition.infer_shape(&shapes) != ge::GRAPH_SUCCESS || definition.infer_type(&types) != ge::GRAPH_SUCCESS) {
        throw runtime_error("its inference refuses the call");
    }
    for (size_t at = 0; at < call.outputs.size(); ++at) {
        for (const gert::Tensor& given : call.context.outputs[at]) {
            if (given.shape != shapes.outputs[at][0].shape || given.type != types.outputs[at][0].type) {
                throw runtime_error(
                    call.outputs[at].definition.name + " has another shape or dtype than its inference gives");
            }
        }
    }
}

void* start_of(const aclTensor& tensor)
{
    return static_cast<char*>(tensor.storage) + tensor.offset * ge::GetSizeByDataType(describe(tensor).type);
}

void* add_memory(Executor& planned, const Call& call, const Operand& operand, const aclTensor& tensor)
{
    KernelCall& kernel = *planned.call;
    const std::string& name = operand.definition.name;
    const gert::Tensor described = describe(tensor);
    const int64_t count = described.GetShapeSize(), item = ge::GetSizeByDataType(described.type);
    int64_t stride = 1, last = 0;
    bool is_contiguous = true;
    for (size_t axis = tensor.sizes.size(); axis-- > 0; stride *= tensor.sizes[axis]) {
        last += (tensor.sizes[axis] - 1) * tensor.strides[axis];
        is_contiguous &= tensor.sizes[axis] == 1 || tensor.strides[axis] == stride;
    }
    void* data = start_of(tensor);
    const bool needs_copy = !is_contiguous && !operand.is_strided && count > 0;
    if (needs_copy) {
        if (!call.gathers(operand)) throw runtime_error(name + " is not contiguous");
        const std::shared_ptr<void> copy = aligned_memory(count * item);
        planned.steps.push_back(ContiguousCopy{static_cast<char*>(data), tensor.sizes, tensor.strides, item, copy});
        kernel.values.push_back(copy);
        data = copy.get(), last = count - 1;
    }
    const char* kept = kernel.names.emplace_back(std::make_unique<std::string>(name))->c_str();
    const uint64_t bytes = count > 0 ? (last + 1) * item : 0;
    kernel.memory.push_back({kept, data, bytes, call.writes(operand), false, operand.made || needs_copy});
    return data;
}

// In the form that kernel_operator_list_tensor_intf.h reads, which has one rank for all.
void* add_list(KernelCall& kernel, const Operand& operand, const std::vector<void*>& addresses)
{
    size_t rank = 1;
    for (const aclTensor* tensor : operand.tensors) rank = std::max(rank, tensor->sizes.size());
    std::vector<uint64_t>& words = kernel.lists.emplace_back(1, (1 + addresses.size() * (1 + rank)) * sizeof(uint64_t));
    for (uint64_t index = 0; index < addresses.size(); ++index) {
        const auto& sizes = operand.tensors[index]->sizes;
        words.push_back(index << 32 | rank);
        words.insert(words.end(), sizes.begin(), sizes.end());
        words.insert(words.end(), rank - sizes.size(), 1);
    }
    for (void* address : addresses) words.push_back(reinterpret_cast<uintptr_t>(address));
    return words.data();
}

void add_operands(Executor& planned, const Call& call)
{
    KernelCall& kernel = *planned.call;
    for (const Operand& operand : call.operands()) {
        std::vector<void*> addresses;
        for (const aclTensor* tensor : operand.tensors) {
            addresses.push_back(add_memory(planned, call, operand, *tensor));
        }
        if (operand.made) kernel.values.push_back(operand.made);
        const bool is_list = operand.definition.count == ops::DYNAMIC;
        kernel.addresses.push_back(
            is_list             ? add_list(kernel, operand, addresses)
            : addresses.empty() ? nullptr
                                : addresses[0]);
    }
}

void add_initial_values(Executor& planned, const Call& call)
{
    for (const Operand& output : call.outputs) {
        if (!output.definition.initial) continue;
        for (const aclTensor* tensor : output.tensors) {
            const gert::Tensor described = describe(*tensor);
            const int64_t bytes = described.GetShapeSize() * ge::GetSizeByDataType(described.type);
            planned.steps.push_back(InitialValue(*output.definition.initial, described.type, start_of(*tensor), bytes));
        }
    }
}

RunKernel load(const char* kernel, int build)
{
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(&load), &own);
    const std::string beside = own.dli_fname;
    const std::string path =
        beside.substr(0, beside.rfind('/')) + "/libkernel_" + kernel + "_" + std::to_string(build) + ".so";
    void* library = dlopen(path.c_str(), RTLD_NOW);
    if (!library) throw runtime_error(dlerror());
    return reinterpret_cast<RunKernel>(dlsym(library, "opgen_run_kernel"));
}

// As torch_npu has just told CANN.
bool is_deterministic()
{
    constexpr int kDeterministic = 0;
    int64_t level = 0;
    return Runtime::find().get_option(kDeterministic, &level) == 0 && level != 0;
}

gert::TilingContext tile(const ops::OpDef& definition, const gert::ExtendedKernelContext& call)
{
    const gert::OpImpl& apart = gert::OpImpl::of(definition.op_type);
    const auto function = definition.core.tile ? definition.core.tile : apart.tile;
    if (!function) throw runtime_error("it has no tiling function");
    reported_error[0] = '\0';
    ucontext_t resumed;
    const CrashCatcher catcher(resumed);
    getcontext(&resumed);
    if (const auto crash = catcher.crash()) {
        throw runtime_error(
            crash->is_division ? "its tiling function divides an integer by zero"
                               : "its tiling function follows a null or wild pointer");
    }
    gert::TilingContext tiling{call, apart.compile ? apart.compile(apart, call) : nullptr};
    tiling.is_deterministic = is_deterministic();
    if ((apart.compile && !tiling.compile_info) || function(&tiling) != ge::GRAPH_SUCCESS) {
        throw runtime_error(
            std::string("its tiling function refuses the call") + (*reported_error ? ": " : "") + reported_error);
    }
    return tiling;
}

bool writes_nothing(const gert::ExtendedKernelContext& context)
{
    bool has_output = false;
    for (const auto& tensors : context.outputs) {
        for (const gert::Tensor& output : tensors) {
            if (output.GetShapeSize() > 0) return false;
            has_output = true;
        }
    }
    return has_output;
}

Executor* prepare(const ops::OpDef& definition, const Call& call, const char* kernel, int build)
{
    auto planned = std::make_unique<Executor>();
    if (definition.core.launches_when_empty || !writes_nothing(call.context)) {
        const gert::TilingContext tiling = tile(definition, call.context);
        planned->kernel = load(kernel, build);
        planned->workspace_size = tiling.workspaces.empty() ? 0 : tiling.workspaces[0];
        planned->call->blocks = tiling.blocks;
        planned->call->tiling_key = tiling.key;
        planned->call->is_deterministic = tiling.is_deterministic;
        planned->call->tiling.assign(tiling.data.bytes.begin(), tiling.data.bytes.begin() + tiling.data.size);
        add_operands(*planned, call);
        // CANN's reference says that `InitValue` may do nothing without it.
        if (tiling.needs_atomic) add_initial_values(*planned, call);
    }
    return planned.release();
}

}  // namespace

int plan(const Operator& called, std::vector<Argument> arguments, uint64_t* workspace_size, Executor** executor)
try {
    if (!ops::added().count(called.op_type)) throw runtime_error("no OP_ADD registers it");
    const ops::OpDef definition = ops::added()[called.op_type]();
    const Call call = read(definition, arguments);
    const int build = build_for(call, called.combinations);
    if (called.checks_inference) check_inference(definition, call);
    *executor = prepare(definition, call, called.kernel, build);
    *workspace_size = (*executor)->workspace_size;
    return 0;
} catch (const std::exception& error) {
    return Runtime::find().report((std::string(called.op_type) + ": " + error.what()).c_str());
}

int run(Executor* executor, void* workspace, uint64_t size, void* stream)
{
    const std::unique_ptr<Executor> owned(executor);
    if (!owned->kernel) return 0;
    const auto take = [](void* step) { return (*static_cast<Step*>(step))(), 0; };
    const auto release = [](void* step) { delete static_cast<Step*>(step); };
    for (const Step& step : owned->steps) {
        if (const int status = Runtime::find().submit(stream, new Step(step), take, release)) return status;
    }
    owned->call->addresses.push_back(workspace);
    owned->call->memory.push_back({"workspace", workspace, size, true, true});
    return owned->kernel(owned->call, stream);
}

}  // namespace opgen::host
