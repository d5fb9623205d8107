// libnnopbase: creates and destroys the arguments of aclnn calls.
#include "nnopbase/handles.h"

#include <cstdlib>
#include <cstring>

#include "acl/runtime.h"

namespace opgen_host {

// As in CANN, the first custom operator to be planned has the vendors read, and this is null until then.
extern "C" {
SHARED const char* gBinCollector = nullptr;
}

EXPORT Status NnopbaseInit()
{
    const char* const vendors = std::getenv("ASCEND_CUSTOM_OPP_PATH");
    if (!gBinCollector) gBinCollector = strdup(vendors ? vendors : "");
    return kOk;
}

EXPORT TensorHandle* aclCreateTensor(
    const int64_t* sizes,
    uint64_t rank,
    DataType type,
    const int64_t* strides,
    int64_t offset,
    int format,
    const int64_t*,
    uint64_t,
    void* storage)
{
    if (rank != 0 && !sizes) return nullptr;
    std::vector<int64_t> shape(sizes, sizes + rank), steps(rank, 1);
    if (strides) {
        steps.assign(strides, strides + rank);
    } else {
        for (size_t axis = rank; axis-- > 1;) steps[axis - 1] = steps[axis] * shape[axis];
    }
    return new TensorHandle{shape, steps, offset, type, format, storage, std::make_shared<std::vector<int64_t>>(shape)};
}

EXPORT Status aclGetViewShape(const TensorHandle* tensor, int64_t** sizes, uint64_t* rank)
{
    if (!tensor || !sizes || !rank) return fail(kNullArgument, "aclGetViewShape was given a null pointer");
    return hand_over(*tensor->result_sizes, sizes, rank);
}

EXPORT ScalarHandle* aclCreateScalar(const void* value, DataType type)
{
    if (!value) return nullptr;
    auto* scalar = new ScalarHandle{type, {}};
    // The kernels refuse a type that is not known.
    const auto* const known = opgen::acl_dtype(static_cast<int>(type));
    std::memcpy(scalar->bytes, value, known ? known->bits / 8 : 0);
    return scalar;
}

#define DESTROY(name, Handle)                            \
    EXPORT Status aclDestroy##name(const Handle* handle) \
    {                                                    \
        delete handle;                                   \
        return kOk;                                      \
    }
#define SEQUENCE(name, Handle, Element)                                           \
    EXPORT Handle* aclCreate##name(Element const* values, uint64_t size)          \
    {                                                                             \
        return values || size == 0 ? new Handle(values, values + size) : nullptr; \
    }                                                                             \
    DESTROY(name, Handle)

DESTROY(Tensor, TensorHandle)
DESTROY(Scalar, ScalarHandle)
SEQUENCE(IntArray, std::vector<int64_t>, int64_t)
SEQUENCE(FloatArray, std::vector<float>, float)
SEQUENCE(BoolArray, std::vector<bool>, bool)
SEQUENCE(TensorList, TensorListHandle, const TensorHandle*)
SEQUENCE(ScalarList, ScalarListHandle, const ScalarHandle*)

}  // namespace opgen_host
