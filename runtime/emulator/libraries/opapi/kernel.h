// Turns a few lines of ATen into the two functions of an aclnn kernel.
//
// aclnnXxxGetWorkspaceSize has to refuse bad arguments, yet cannot read the inputs: the ops that write
// them may still be queued. So it rehearses the kernel on made-up data of the same shapes and dtypes. Meta
// tensors would be cheaper, but many of torch's Meta functions are Python, and torch_npu's queue thread
// must not wait for the GIL.
#pragma once

#include <c10/core/impl/LocalDispatchKeySet.h>

#include <any>
#include <tuple>
#include <utility>

#include "opapi/arguments.h"
#include "opapi/cache.h"

namespace opgen_host {

// Stores a result. ATen's out= forms would resize a wrong output, and copy_ would broadcast into it.
inline void put(const Out& out, const Tensor& result)
{
    TORCH_CHECK(
        out.sizes() == result.sizes(), "an output has the shape ", out.sizes(), ", but its result has ",
        result.sizes());
    TORCH_CHECK(
        c10::canCast(result.scalar_type(), out.scalar_type()), "an output of dtype ", out.scalar_type(),
        " cannot hold a result of dtype ", result.scalar_type());
    out.copy_(result.is_alias_of(out) ? result.clone() : result);
}

inline void put(const Maybe<Out>& out, const Tensor& result)
{
    if (out) put(*out, result);
}

inline void put(const Out& first, const Out& second, const std::tuple<Tensor, Tensor>& results)
{
    put(first, std::get<0>(results));
    put(second, std::get<1>(results));
}

// Stores a result whose shape depends on the data, at the start of an output with room for the largest.
inline void put_found(const Out& out, const Tensor& result)
{
    TORCH_CHECK(out.numel() >= result.numel(), "an output of shape ", out.sizes(), " has no room for ", result.sizes());
    put(Out{out.view(-1).narrow(0, 0, result.numel()), nullptr}, result.flatten());
    if (out.result_sizes) *out.result_sizes = result.sizes().vec();
}

// Runs `work` on plain CPU tensors, whatever autograd, autocast or tracing the calling thread is inside.
inline Status guarded(const char* name, Status on_error, const std::function<void(std::string&)>& work)
{
    const c10::DispatchKeySet hidden({c10::DispatchKey::Python, c10::DispatchKey::PythonTLSSnapshot});
    c10::impl::ForceDispatchKeyGuard keys(
        c10::default_included_set, c10::default_excluded_set | c10::autograd_dispatch_keyset | hidden);
    std::string subject;
    const auto report = [&](Status status, const char* what) { return fail(status, name + (": " + subject) + what); };
    try {
        work(subject);
        return kOk;
    } catch (const NullArgument& error) {
        return report(kNullArgument, error.what());
    } catch (const c10::Error& error) {
        return report(on_error, error.what_without_backtrace());
    } catch (const std::exception& error) {
        return report(on_error, error.what());
    }
}

// An argument as C passed it. Types are erased here, since a template for each kernel would double the build's time.
struct Given {
    const void* raw;
    std::any (*keep)(const void* raw);
};

template <class T>
std::any keep(const void* raw)
{
    return Argument<T>::keep(*static_cast<const typename Argument<T>::Raw*>(raw));
}

template <class T>
T open(const std::any& kept, bool rehearsal)
{
    using Kept = decltype(Argument<T>::keep({}));
    return Argument<T>::open(std::any_cast<const Kept&>(kept), rehearsal);
}

inline Status plan(
    const char* name,
    uint64_t workspace,
    void (*body)(const std::any* kept, bool rehearsal),
    std::initializer_list<Given> arguments,
    uint64_t* workspace_size,
    Executor** executor)
{
    if (!workspace_size || !executor) {
        return fail(kNullArgument, std::string(name) + ": workspaceSize or executor is null");
    }
    // A package lists here those of its operators that its build lacks.
    const char* const unbuilt = std::getenv("OPGEN_HOST_UNBUILT");
    if (unbuilt && std::strstr(unbuilt, (std::string(" ") + name + " ").c_str())) {
        return fail(kInvalidArgument, std::string(name) + ": the package has its own, which is not in this build");
    }
    return guarded(name, kInvalidArgument, [&](std::string& subject) {
        std::vector<std::any> kept;
        for (const Given& argument : arguments) {
            subject = "argument " + std::to_string(kept.size() + 1) + " ";
            kept.push_back(argument.keep(argument.raw));
        }
        subject.clear();
        const auto run = [body, kept](bool rehearsal) { body(kept.data(), rehearsal); };
        run(true);
        *workspace_size = workspace;
        *executor = new Executor{name, workspace, run};
        cache::keep(**executor);
    });
}

template <class Kernel, class Body = decltype(Kernel::body)>
struct Planner;

template <class Kernel, class... Parameters>
struct Planner<Kernel, void(Parameters...)> {
    template <size_t... kAt>
    static auto body(std::index_sequence<kAt...>)
    {
        return [](const std::any* kept, bool rehearsal) { Kernel::body(open<Parameters>(kept[kAt], rehearsal)...); };
    }

    static Status call(typename Argument<Parameters>::Raw... raw, uint64_t* size, Executor** executor)
    {
        const auto run = body(std::index_sequence_for<Parameters...>());
        return plan(Kernel::kName, Kernel::kWorkspace, run, {{&raw, keep<Parameters>}...}, size, executor);
    }
};

// An executor serves one launch, which frees it.
inline Status launch(const std::string& name, void* workspace, uint64_t size, Executor* planned, Stream* stream)
{
    if (!planned) return fail(kNullArgument, name + ": the executor is null");
    const std::shared_ptr<Executor> executor(planned);
    if (name != executor->name) return fail(kInvalidArgument, name + ": the executor is for " + executor->name);
    const uint64_t needed = executor->workspace_size;
    if (needed != 0 && (size < needed || !is_device_memory(workspace, needed))) {
        return fail(kInvalidArgument, name + ": needs a workspace of " + std::to_string(needed) + " device bytes");
    }
    return submit(stream, [=] {
        // Scribbling shows up a workspace that was freed early and now belongs to a tensor.
        if (needed != 0) std::memset(workspace, 0xFF, needed);
        return guarded(executor->name, kKernelFailed, [&](std::string&) { executor->run(false); });
    });
}

}  // namespace opgen_host

// A template cannot have C linkage, so the first function is an ifunc: the loader asks for its address.
#define KERNEL_WITH_WORKSPACE(name, bytes, parameters, ...)                                        \
    struct name##Kernel {                                                                          \
        static constexpr const char* kName = "aclnn" #name;                                        \
        static constexpr uint64_t kWorkspace = bytes;                                              \
        static void body parameters { __VA_ARGS__; }                                               \
    };                                                                                             \
    extern "C" void* find##name() { return reinterpret_cast<void*>(Planner<name##Kernel>::call); } \
    EXPORT void aclnn##name##GetWorkspaceSize() __attribute__((ifunc("find" #name)));              \
    EXPORT Status aclnn##name(void* workspace, uint64_t size, Executor* executor, Stream* stream)  \
    {                                                                                              \
        return launch("aclnn" #name, workspace, size, executor, stream);                           \
    }

#define KERNEL(name, parameters, ...) KERNEL_WITH_WORKSPACE(name, 0, parameters, __VA_ARGS__)

#define UNPACK(...) __VA_ARGS__

// A kernel whose one output comes last.
#define FUNCTION(name, inputs, ...) KERNEL(name, (UNPACK inputs, Out out), put(out, __VA_ARGS__))

// The same, and its aclnnInplace form. `others` is the parameters after `self`, each behind a comma.
#define WITH_INPLACE(name, others, ...)                      \
    FUNCTION(name, (Tensor self UNPACK others), __VA_ARGS__) \
    KERNEL(Inplace##name, (Out self UNPACK others), put(self, __VA_ARGS__))
