// EXEC_NPU_CMD for code outside torch_npu. Unlike the stock EXEC_NPU_CMD_EXT, it raises when
// GetWorkspaceSize fails, and finds a kernel when it is first used, beside this library first.

#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <ATen/ATen.h>

#include "opgen/cache_key.h"

#ifdef OPGEN_HOST
#include <opgen/dry.h>
#endif

struct aclOpExecutor;

namespace opgen {

// The two functions of an aclnn kernel.
struct Kernel {
    const char* name;
    void* plan;
    void* run;
    // The vendor package that has it, if that came with this library.
    std::string bundled_in = {};
};

// Raises, with the paths that it tried, if there is no such kernel. A host build gets null functions.
Kernel find_kernel(const char* name);

// Whether `find_kernel` would find it. The answer is kept.
bool has_kernel(const std::string& name);

// Makes aclnn's descriptors for the arguments of one launch, and destroys them with itself.
class Descriptors {
public:
    Descriptors() = default;
    Descriptors(const Descriptors&) = delete;
    ~Descriptors();

    void* of(const at::Tensor& tensor);
    void* of(const at::Scalar& scalar);
    void* of(at::TensorList tensors);
    void* of(at::IntArrayRef numbers);
    void* of(at::ArrayRef<double> numbers);
    void* of(at::ArrayRef<bool> flags);
    void* of(at::ArrayRef<at::Scalar> scalars);
    void* of(const c10::List<c10::optional<at::Tensor>>& tensors);
    void* of(const c10::List<bool>& flags)
    {
        return of(at::ArrayRef<bool>(c10::SmallVector<bool, 8>(flags.begin(), flags.end())));
    }
    void* of(const at::OptionalIntArrayRef& numbers) { return numbers ? of(*numbers) : nullptr; }
    void* of(c10::SymIntArrayRef numbers) { return of(C10_AS_INTARRAYREF_SLOW(numbers)); }
    void* of(const at::OptionalSymIntArrayRef& numbers) { return numbers ? of(*numbers) : nullptr; }
    int of(at::ScalarType dtype);

    template <size_t Count>
    void* of(const std::array<bool, Count>& flags)
    {
        return of(at::ArrayRef<bool>(flags));
    }

    template <class Item>
    void* of(const std::vector<Item>& items)
    {
        return of(at::ArrayRef<Item>(items));
    }

    template <unsigned Capacity>
    void* of(const c10::SmallVector<int64_t, Capacity>& numbers)
    {
        return of(at::IntArrayRef(numbers));
    }

    void* of(const std::initializer_list<int64_t>& numbers) { return of(at::IntArrayRef(numbers)); }

    template <class Value>
    void* of(const c10::optional<Value>& value)
    {
        static_assert(
            std::is_class_v<Value>, "a kernel cannot take an optional number; pass x.value_or(...) in `exec`");
        return value ? of(*value) : nullptr;
    }

    // A fork's TensorWrapper and TensorListWrapper: tensors whose bytes the kernel is to read as another dtype.
    template <class Wrapper>
    auto of(const Wrapper& wrapper) -> decltype(void(wrapper.tensor_), static_cast<void*>(nullptr))
    {
        return keep(ConvertType(wrapper), "aclDestroyTensor");
    }

    template <class Wrapper>
    auto of(const Wrapper& wrapper) -> decltype(void(wrapper.tensor_list_), static_cast<void*>(nullptr))
    {
        return keep(ConvertType(wrapper), "aclDestroyTensorList");
    }

    // Numbers and C strings are passed with the types that they have.
    template <class Plain, std::enable_if_t<std::is_scalar_v<Plain>, int> = 0>
    Plain of(Plain value)
    {
        return value;
    }

private:
    void* keep(void* descriptor, const char* destroyer);

    std::vector<std::pair<void*, const char*>> owned_;
};

// One launch on the current stream. It gives CANN that stream's core limits, and torch's deterministic mode.
class KernelCall {
public:
    explicit KernelCall(const Kernel& kernel);
    KernelCall(const KernelCall&) = delete;
    ~KernelCall();

    // Whether CANN caches this kernel's plans. If so, the key now lacks only the arguments.
    bool start_key();
    // False if CANN has no plan for the key. It then keeps the next one that this thread makes.
    bool enqueue_cached() const;

    [[noreturn]] void fail_to_plan(int status) const;
    // Hands a planned launch to the task queue, which keeps it in order with torch_npu's own.
    void enqueue(aclOpExecutor* executor, uint64_t workspace_size, std::shared_ptr<Descriptors> descriptors) const;

private:
    const Kernel& kernel_;
    void* stream_;
    bool has_key_ = false;
};

template <class... Arguments>
void launch(const Kernel& kernel, const Arguments&... arguments)
{
#ifdef OPGEN_HOST
    if (dry::tracer() != nullptr) {
        Descriptors traced;
        return dry::launch(kernel.name, traced.of(arguments)...);
    }
    if (kernel.plan == nullptr) {
        missing_kernel() = kernel.name;
        return;
    }
#endif
    KernelCall call(kernel);
    if ((cache_key::can_hold<Arguments> && ...) && call.start_key()) {
        (cache_key::add(arguments), ...);
        if (call.enqueue_cached()) {
            return;
        }
    }
    auto descriptors = std::make_shared<Descriptors>();
    using Plan = int (*)(decltype(descriptors->of(arguments))..., uint64_t*, aclOpExecutor**);
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    const int status = reinterpret_cast<Plan>(kernel.plan)(descriptors->of(arguments)..., &workspace_size, &executor);
    if (status != 0) {
        call.fail_to_plan(status);
    }
    call.enqueue(executor, workspace_size, std::move(descriptors));
}

}  // namespace opgen

// Looked for once in each place that launches it.
#define OPGEN_KERNEL_NAMED(kernel)                                          \
    []() -> const ::opgen::Kernel& {                                        \
        static const ::opgen::Kernel found = ::opgen::find_kernel(#kernel); \
        return found;                                                       \
    }()

// The arguments are evaluated in the caller's scope, which gains no name that could hide one of them.
#define EXEC_NPU_CMD(kernel, ...) ::opgen::launch(OPGEN_KERNEL_NAMED(kernel), ##__VA_ARGS__)
#define EXEC_NPU_NO_FORMAT_CHECK_CMD EXEC_NPU_CMD
