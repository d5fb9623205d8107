// The package's own way of calling an aclnn kernel. It leaves out the workspace, and leaks its descriptors.

#pragma once

#include <dlfcn.h>

#include <ATen/ATen.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

struct aclTensor;
[[gnu::visibility("default")]] aclTensor* ConvertType(const at::Tensor& tensor);

inline double ConvertType(double number) { return number; }

inline void* find_aclnn(const std::string& name)
{
    const std::string vendors = std::getenv("ASCEND_CUSTOM_OPP_PATH") ?: "";
    const std::string own = vendors.substr(0, vendors.find(':')) + "/op_api/lib/libcust_opapi.so";
    for (const std::string& path : {own, std::string("libopapi.so")}) {
        void* const library = dlopen(path.c_str(), RTLD_LAZY);
        if (void* const function = library ? dlsym(library, name.c_str()) : nullptr) {
            return function;
        }
    }
    TORCH_CHECK(false, "there is no ", name);
}

template <class... Values>
void call_aclnn(const std::string& name, const Values&... values)
{
    using Plan = int(decltype(ConvertType(values))..., uint64_t*, void**);
    const auto plan = reinterpret_cast<Plan*>(find_aclnn(name + "GetWorkspaceSize"));
    const auto run = reinterpret_cast<int (*)(void*, uint64_t, void*, void*)>(find_aclnn(name));
    void* const stream = c10_npu::getCurrentNPUStream().stream();
    uint64_t workspace = 0;
    void* executor = nullptr;
    TORCH_CHECK(plan(ConvertType(values)..., &workspace, &executor) == 0 && workspace == 0, name, " refuses the call");
    TORCH_CHECK(run(nullptr, 0, executor, stream) == 0, name, " failed");
}

#define CALL_ACLNN(name, ...) call_aclnn(#name, __VA_ARGS__)
