// The arguments of aclnn calls. Each is described when it is made.
#include <mutex>
#include <unordered_set>

#include "dry/record.h"

namespace opgen_host::dry {
namespace {

auto& mutex = *new std::mutex;
auto& alive = *new std::unordered_set<const void*>;

Handle* make(
    const char* type, const std::string& fields, std::vector<int64_t> sizes = {}, std::vector<const Handle*> items = {})
{
    auto* handle =
        new Handle{std::string("{\"type\":\"") + type + "\"," + fields + "}", std::move(sizes), std::move(items)};
    std::lock_guard lock(mutex);
    alive.insert(handle);
    return handle;
}

const Handle* make_list(const char* type, const Handle* const* items, uint64_t count)
{
    const auto describe = [](const Handle* item) { return item ? item->json : std::string("{\"type\":\"null\"}"); };
    return make(type, "\"value\":" + list(items, count, describe), {}, {items, items + count});
}

// A list owns its items.
Status destroy(const Handle* handle)
{
    if (!find_handle(handle)) return kOk;
    for (const Handle* item : handle->items) destroy(item);
    std::lock_guard lock(mutex);
    alive.erase(handle);
    delete handle;
    return kOk;
}

}  // namespace

const Handle* find_handle(const void* pointer)
{
    std::lock_guard lock(mutex);
    return alive.count(pointer) != 0 ? static_cast<const Handle*>(pointer) : nullptr;
}

EXPORT const Handle* aclCreateTensor(
    const int64_t* sizes,
    uint64_t rank,
    int dtype,
    const int64_t* strides,
    int64_t offset,
    int format,
    const int64_t*,
    uint64_t,
    void* storage)
{
    const std::string fields = "\"size\":" + integers(sizes, rank) + ",\"dtype\":" + dtype_name(dtype) +
                               ",\"stride\":" + (strides || rank == 0 ? integers(strides, rank) : "null") +
                               ",\"offset\":" + std::to_string(offset) + ",\"format\":" + std::to_string(format) +
                               ",\"storage\":" + address(storage);
    Handle* tensor = make("tensor", fields, {sizes, sizes + rank});
    tensor->dtype = dtype;
    return tensor;
}

// No kernel has run, so an output keeps the size that it was given.
EXPORT Status aclGetViewShape(const Handle* tensor, int64_t** sizes, uint64_t* rank)
{
    return hand_over(tensor->sizes, sizes, rank);
}

EXPORT const Handle* aclCreateScalar(const void* value, int dtype)
{
    const auto* const known = opgen::acl_dtype(dtype);
    const size_t bytes = known && known->bits > 8 ? known->bits / 8 : 1;
    return make("scalar", "\"dtype\":" + dtype_name(dtype) + ",\"bytes\":" + hex(value, bytes));
}

EXPORT const Handle* aclCreateIntArray(const int64_t* items, uint64_t count)
{
    return make("int[]", "\"value\":" + integers(items, count));
}

EXPORT const Handle* aclCreateBoolArray(const bool* items, uint64_t count)
{
    return make("bool[]", "\"value\":" + integers(items, count));
}

EXPORT const Handle* aclCreateFloatArray(const float* items, uint64_t count)
{
    return make("float[]", "\"bytes\":" + hex(items, count * sizeof(float)));
}

EXPORT const Handle* aclCreateTensorList(const Handle* const* items, uint64_t count)
{
    return make_list("tensor[]", items, count);
}

EXPORT const Handle* aclCreateScalarList(const Handle* const* items, uint64_t count)
{
    return make_list("scalar[]", items, count);
}

#define DESTROY(name) \
    EXPORT Status aclDestroy##name(const Handle* handle) { return destroy(handle); }

DESTROY(Tensor)
DESTROY(Scalar)
DESTROY(IntArray)
DESTROY(BoolArray)
DESTROY(FloatArray)
DESTROY(TensorList)
DESTROY(ScalarList)

}  // namespace opgen_host::dry
