// The C entry points of the host runtime, in its acl/kernels.cpp. They are null in a process that has none.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>

namespace opgen::host {

struct Runtime {
    int (*submit)(void* stream, void* task, int (*run)(void*), void (*release)(void*)) = nullptr;
    int (*fail)(const char* message) = nullptr;
    bool (*is_device_memory)(const void* start, size_t bytes) = nullptr;
    size_t (*room_after)(const void* start) = nullptr;
    const char* (*last_error)() = nullptr;
    bool* (*deterministic_flag)() = nullptr;
    int (*get_option)(int option, int64_t* value) = nullptr;
    // Whether a real CANN is loaded instead, whose memory the CPU cannot touch.
    bool is_cann = false;

    static Runtime find()
    {
        Runtime runtime;
        void* library = dlopen("libascendcl.so", RTLD_LAZY | RTLD_NOLOAD);
        if (!library) return runtime;
        runtime.submit = reinterpret_cast<decltype(submit)>(dlsym(library, "opgenHostSubmit"));
        runtime.fail = reinterpret_cast<decltype(fail)>(dlsym(library, "opgenHostFail"));
        runtime.is_device_memory =
            reinterpret_cast<decltype(is_device_memory)>(dlsym(library, "opgenHostIsDeviceMemory"));
        runtime.room_after = reinterpret_cast<decltype(room_after)>(dlsym(library, "opgenHostRoomAfter"));
        runtime.last_error = reinterpret_cast<decltype(last_error)>(dlsym(library, "aclGetRecentErrMsg"));
        runtime.deterministic_flag =
            reinterpret_cast<decltype(deterministic_flag)>(dlsym(library, "opgenHostDeterministicFlag"));
        runtime.get_option = reinterpret_cast<decltype(get_option)>(dlsym(library, "aclrtGetSysParamOpt"));
        runtime.is_cann = !runtime.submit;
        dlclose(library);
        return runtime;
    }

    int report(const char* message) const
    {
        if (fail) return fail(message);
        std::fprintf(stderr, "%s\n", message);
        return 1;
    }
};

}  // namespace opgen::host
