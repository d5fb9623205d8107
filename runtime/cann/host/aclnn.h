// The two functions of an aclnn entry, for any operator, from its OpDef.

#pragma once

#include <variant>
#include <vector>

#include "handles.h"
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

// The dtypes of the inputs and then the outputs, and which build of the kernel serves them.
struct Combination {
    std::vector<ge::DataType> types;
    int build;
};

struct Builds {
    const char* kernel;
    std::vector<Combination> combinations;
};

struct Executor;

int plan(
    const char* op_type,
    const Builds& builds,
    bool checks_inference,
    std::vector<Argument> arguments,
    uint64_t* workspace_size,
    Executor** executor);

// Takes over `executor`.
int run(Executor* executor, void* workspace, uint64_t size, void* stream);

}  // namespace opgen::host
