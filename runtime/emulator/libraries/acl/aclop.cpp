// The older operator interface, which torch_npu falls back to when an aclnn kernel is absent. Nothing can
// run here. Describing a call succeeds only so that it gets as far as the function that is told its name.
#include "acl/runtime.h"

namespace opgen_host {
namespace {

char placeholder;

Status refuse(const char* op)
{
    return fail(
        kOpNotFound,
        std::string("there is no kernel for the operator ") + op + ". Compute it on the CPU, or run on an NPU.");
}

}  // namespace

EXPORT Status aclopCompileAndExecute(const char* op, int, void*, void*, int, void*, void*, void*) { return refuse(op); }

// torch_npu looks this one up here, so it goes through the other, which a trace replaces.
EXPORT Status aclopCompileAndExecuteV2(
    const char* op,
    int inputs,
    void* input_descriptions,
    void* input_data,
    int outputs,
    void* output_descriptions,
    void* output_data,
    void* attributes)
{
    return aclopCompileAndExecute(
        op, inputs, input_descriptions, input_data, outputs, output_descriptions, output_data, attributes);
}

#define CREATE(name) \
    EXPORT void* name() { return &placeholder; }

CREATE(aclCreateTensorDesc)
CREATE(aclCreateDataBuffer)
CREATE(aclopCreateAttr)
ACCEPT(aclDestroyTensorDesc)
ACCEPT(aclDestroyDataBuffer)
ACCEPT(aclopDestroyAttr)
ACCEPT(aclSetTensorDescName)
ACCEPT(aclSetTensorFormat)
ACCEPT(aclSetTensorPlaceMent)
ACCEPT(aclSetTensorShape)
ACCEPT(aclGetTensorDescFormat)
ACCEPT(aclGetTensorDescNumDims)
ACCEPT(aclGetTensorDescType)
ACCEPT(aclopSetAttrBool)
ACCEPT(aclopSetAttrDataType)
ACCEPT(aclopSetAttrFloat)
ACCEPT(aclopSetAttrInt)
ACCEPT(aclopSetAttrListBool)
ACCEPT(aclopSetAttrListFloat)
ACCEPT(aclopSetAttrListInt)
ACCEPT(aclopSetAttrListListInt)
ACCEPT(aclopSetAttrString)

}  // namespace opgen_host
