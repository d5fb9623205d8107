// A package that knows nothing of opgen. Each op reaches CANN in another way, and some have planted faults.
#include <ATen/ops/empty.h>
#include <dlfcn.h>
#include <limits.h>
#include <torch/library.h>

#include <cstdlib>
#include <string>

void* GetOpApiFuncAddr(const char* name);
void launch_from_nowhere(int blocks);

extern "C" {
int aclnnLinkedGetWorkspaceSize(void* x, int64_t number, void* out, uint64_t* bytes, void** executor);
int aclrtlaunch_own_kernel(uint32_t blocks, void* stream);
int aclrtBinaryGetFunction(void* binary, const char* name, void** function);
int aclrtLaunchKernelWithConfig(void* function, uint32_t blocks);
int aclrtGetDeviceInfo(uint32_t device, int attribute, int64_t* value);
int aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, int kind, void* stream);
int aclmdlInitDump();
int from_first();
}

namespace platform_ascendc {
struct PlatformAscendC {
    uint32_t GetCoreNumAic() const;
};
}  // namespace platform_ascendc

namespace {

using at::Tensor;

Tensor sized(const Tensor& x, at::IntArrayRef size) { return at::empty(size, x.options()); }

Tensor same(const Tensor& x) { return sized(x, x.sizes()); }

Tensor launch(const Tensor& x, void* plan)
{
    TORCH_CHECK(plan, "the kernel is not there");
    using Create = void* (*)(const int64_t*, uint64_t, int, const int64_t*, int64_t, int, void*, uint64_t, void*);
    const auto create = reinterpret_cast<Create>(dlsym(dlopen("libnnopbase.so", RTLD_LAZY), "aclCreateTensor"));
    const auto handle = [&](const Tensor& of) {
        return create(of.sizes().data(), of.dim(), 0, of.strides().data(), 0, 2, nullptr, 0, of.data_ptr());
    };
    const Tensor out = same(x);
    uint64_t bytes = 0;
    void* executor = &bytes;
    reinterpret_cast<decltype(&aclnnLinkedGetWorkspaceSize)>(plan)(handle(x), 7, handle(out), &bytes, &executor);
    return out;
}

// No file holds the kernel's whole name.
Tensor launch_from(const Tensor& x, const char* library, const std::string& kernel)
{
    void* const opened = dlopen(library, RTLD_LAZY);
    TORCH_CHECK(opened, "cannot open ", library);
    return launch(x, dlsym(opened, ("aclnn" + kernel + "GetWorkspaceSize").c_str()));
}

Tensor by_vendor(const Tensor& x)
{
    const std::string vendors = std::getenv("ASCEND_CUSTOM_OPP_PATH");
    char path[PATH_MAX];
    TORCH_CHECK(realpath((vendors.substr(0, vendors.find(':')) + "/op_api/lib/libcust_opapi.so").c_str(), path));
    return launch_from(x, path, "OfVendor");
}

Tensor by_runtime(const Tensor& x)
{
    void* function = nullptr;
    int64_t vector_cores = 0;
    aclrtGetDeviceInfo(0, 201, &vector_cores);
    aclrtlaunch_own_kernel(vector_cores, nullptr);
    aclrtBinaryGetFunction(nullptr, "from_binary", &function);
    aclrtLaunchKernelWithConfig(function, 1);
    return sized(x, {platform_ascendc::PlatformAscendC().GetCoreNumAic(), vector_cores, from_first()});
}

Tensor undefined(const Tensor& x) noexcept
{
    launch_from_nowhere(1);
    return x;
}

Tensor refused(const Tensor& x) { return aclmdlInitDump() == 0 ? same(x) : (std::abort(), x); }

Tensor stray_copy(const Tensor& x)
{
    TORCH_CHECK(aclrtMemcpyAsync(x.data_ptr(), 4, reinterpret_cast<void*>(64), 4, 3, nullptr) == 0, "the copy failed");
    return same(x);
}

Tensor pooled(const Tensor& x, bool keep) { return keep ? same(x) : sized(x, {1}); }

Tensor pooled_meta(const Tensor& x, bool) { return same(x); }

}  // namespace

TORCH_LIBRARY(own, m)
{
    for (const std::string name :
         {"by_torch_npu", "by_opapi", "by_vendor", "by_link", "by_runtime", "undefined", "undefined_in_meta", "refused",
          "stray_copy", "crash", "cpu_only"}) {
        m.def((name + "(Tensor x) -> Tensor").c_str());
    }
    m.def("pooled(Tensor! x, bool keep=True) -> Tensor");
}

TORCH_LIBRARY_IMPL(own, PrivateUse1, m)
{
    m.impl("by_torch_npu", [](const Tensor& x) { return launch(x, GetOpApiFuncAddr("aclnnAskedGetWorkspaceSize")); });
    m.impl("by_opapi", [](const Tensor& x) { return launch_from(x, "libopapi.so", "Opened"); });
    m.impl("by_vendor", by_vendor);
    m.impl("by_link", [](const Tensor& x) { return launch(x, reinterpret_cast<void*>(aclnnLinkedGetWorkspaceSize)); });
    m.impl("by_runtime", by_runtime);
    m.impl("undefined", [](const Tensor& x) { return undefined(x); });
    m.impl("undefined_in_meta", same);
    m.impl("refused", refused);
    m.impl("stray_copy", stray_copy);
    m.impl("crash", +[](const Tensor&) -> Tensor { std::abort(); });
    m.impl("pooled", pooled);
}

TORCH_LIBRARY_IMPL(own, CPU, m) { m.impl("cpu_only", same); }

TORCH_LIBRARY_IMPL(own, Meta, m)
{
    for (const char* name : {"by_torch_npu", "by_opapi", "by_link", "undefined", "refused", "stray_copy", "crash"}) {
        m.impl(name, same);
    }
    m.impl("undefined_in_meta", [](const Tensor& x) { return undefined(x); });
    m.impl("pooled", pooled_meta);
    m.impl("by_runtme", same);
}

TORCH_LIBRARY_IMPL(other, Meta, m) { m.impl("by_vendor", same); }
