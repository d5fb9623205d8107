// The two functions of an aclnn entry, for any operator, from its OpDef.

#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "../libraries/nnopbase/handles.h"
#include "register/op_def_registry.h"

#define OPGEN_EXPORT extern "C" __attribute__((visibility("default")))

using aclTensor = opgen_host::TensorHandle;
using aclTensorList = opgen_host::TensorListHandle;
using aclIntArray = std::vector<int64_t>;
using aclFloatArray = std::vector<float>;
using aclBoolArray = std::vector<bool>;

namespace opgen::host {

using Argument = std::variant<
    const aclTensor*,
    const aclTensorList*,
    int64_t,
    double,
    bool,
    char*,
    const aclIntArray*,
    const aclFloatArray*,
    const aclBoolArray*>;

// The dtypes of the inputs and then the outputs, and which build of the kernel serves them, if it was made.
struct Combination {
    std::vector<ge::DataType> types;
    std::optional<int> build;
};

struct Operator {
    const char* op_type;
    const char* kernel;
    // Only those in plain formats, which are the ones that the host can run.
    std::vector<Combination> combinations;
    // Whether opgen wrote its inference, which is then held against the outputs.
    bool checks_inference;
};

struct Executor;

int plan(const Operator& called, std::vector<Argument> arguments, uint64_t* workspace_size, Executor** executor);

// Takes over `executor`.
int run(Executor* executor, void* workspace, uint64_t size, void* stream);

}  // namespace opgen::host
