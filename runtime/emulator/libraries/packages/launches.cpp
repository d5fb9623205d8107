// How CANN's runtime registers and launches Ascend C kernels. The code that does so is linked into each package.
// A launch is noted under the kernel's name where the runtime is told it. Its arguments are bytes of no known layout.
#include <map>
#include <mutex>

#include "acl/runtime.h"

extern "C" void opgenTraceLaunch(const char* kernel, const void* arguments, size_t count);

namespace opgen_host {
namespace {

auto& mutex = *new std::mutex;
auto& names = *new std::map<const void*, std::string>;

Status name_kernel(const void* handle, const char* name)
{
    std::lock_guard lock(mutex);
    names[handle] = name;
    return kOk;
}

Status launch(const void* handle, const char* function)
{
    std::lock_guard lock(mutex);
    const auto named = names.find(handle);
    opgenTraceLaunch(named == names.end() ? function : named->second.c_str(), nullptr, 0);
    return kOk;
}

Status new_handle(void** handle)
{
    *handle = new char;
    return kOk;
}

}  // namespace

EXPORT Status rtDevBinaryRegister(const void*, void** binary) { return new_handle(binary); }

EXPORT Status rtRegisterAllKernel(const void*, void** binary) { return new_handle(binary); }

EXPORT Status rtFunctionRegister(void*, const void* stub, const char* name) { return name_kernel(stub, name); }

EXPORT Status aclrtBinaryLoadFromData(const void*, size_t, void*, void** binary) { return new_handle(binary); }

EXPORT Status aclrtBinaryLoadFromFile(const char*, void*, void** binary) { return new_handle(binary); }

EXPORT Status aclrtBinaryGetFunctionByEntry(void*, uint64_t, void** function) { return new_handle(function); }

EXPORT Status aclrtBinaryGetFunction(void*, const char* name, void** function)
{
    new_handle(function);
    return name_kernel(*function, name);
}

EXPORT Status aclrtGetHardwareSyncAddr(void** address) { return new_handle(address); }

EXPORT Status rtGetC2cCtrlAddr(void** address, uint32_t* bytes)
{
    *bytes = 1;
    return new_handle(address);
}

#define LAUNCH(name) \
    EXPORT Status name(const void* handle) { return launch(handle, #name); }

LAUNCH(aclrtLaunchKernel)
LAUNCH(aclrtLaunchKernelV2)
LAUNCH(aclrtLaunchKernelWithConfig)
LAUNCH(aclrtLaunchKernelWithHostArgs)
LAUNCH(rtKernelLaunch)
LAUNCH(rtKernelLaunchWithFlag)
LAUNCH(rtKernelLaunchWithFlagV2)
LAUNCH(rtKernelLaunchWithHandle)
LAUNCH(rtKernelLaunchWithHandleV2)
LAUNCH(rtVectorCoreKernelLaunchWithHandle)

// Work on a stream that is as much a kernel's as any other, and as little done.
LAUNCH(aclrtLaunchHostFunc)
LAUNCH(aclrtMemcpy2dAsync)
LAUNCH(aclrtMemcpyBatchAsync)

ACCEPT(aclrtBinaryUnLoad)
ACCEPT(rtDevBinaryUnRegister)
ACCEPT(rtSetExceptionExtInfo)

}  // namespace opgen_host
