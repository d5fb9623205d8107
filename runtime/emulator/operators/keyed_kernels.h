// For a kernel that is a template: the choice of an instance by the tiling key.

#pragma once

#include <string>

#include "ascendc/host_api/tiling/template_argument.h"
#include "run_kernel.h"

namespace opgen::host {

template <int kDtype>
struct ElementType;

#define OPGEN_ELEMENT_TYPE(dtype, ...) \
    template <>                        \
    struct ElementType<dtype> {        \
        using type = __VA_ARGS__;      \
    }
OPGEN_ELEMENT_TYPE(C_DT_BOOL, bool);
OPGEN_ELEMENT_TYPE(C_DT_FLOAT16, half);
OPGEN_ELEMENT_TYPE(C_DT_BF16, bfloat16_t);
OPGEN_ELEMENT_TYPE(C_DT_FLOAT, float);
OPGEN_ELEMENT_TYPE(C_DT_DOUBLE, double);
OPGEN_ELEMENT_TYPE(C_DT_INT4, AscendC::int4b_t);
OPGEN_ELEMENT_TYPE(C_DT_INT8, int8_t);
OPGEN_ELEMENT_TYPE(C_DT_INT16, int16_t);
OPGEN_ELEMENT_TYPE(C_DT_INT32, int32_t);
OPGEN_ELEMENT_TYPE(C_DT_INT64, int64_t);
OPGEN_ELEMENT_TYPE(C_DT_UINT8, uint8_t);
OPGEN_ELEMENT_TYPE(C_DT_UINT16, uint16_t);
OPGEN_ELEMENT_TYPE(C_DT_UINT32, uint32_t);
OPGEN_ELEMENT_TYPE(C_DT_UINT64, uint64_t);
#undef OPGEN_ELEMENT_TYPE

template <class Kernel>
struct KeyedKernel {
    std::vector<KeyWord> arguments;
    Kernel kernel;
};

template <class Kernel>
int run_keyed_kernel(
    const char* name,
    const std::vector<KeyParameter>& parameters,
    const std::vector<KeyedKernel<Kernel>>& instances,
    const std::shared_ptr<KernelCall>& call,
    void* stream)
{
    for (const auto& [arguments, kernel] : instances) {
        const uint64_t key = tiling_key(parameters, arguments);
        if (key == call->tiling_key && key != kNoKey) return run_kernel(name, kernel, call, stream);
    }
    return launch(name, 1, stream, {}, [key = call->tiling_key] {
        enter("the tiling function", Site(nullptr, 0));
        fault("gave the key {}, which ASCENDC_TPL_SEL does not select", key);
    });
}

}  // namespace opgen::host
