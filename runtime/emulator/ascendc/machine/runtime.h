// The C entry points of the host runtime, in its folder acl. They are null in a process that has none.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <type_traits>

namespace opgen::host {

struct Runtime {
    int (*submit)(void* stream, void* task, int (*run)(void*), void (*release)(void*)) = nullptr;
    int (*fail)(const char* message) = nullptr;
    bool (*is_device_memory)(const void* start, size_t bytes) = nullptr;
    size_t (*room_after)(const void* start) = nullptr;
    const char* (*noted_tensor)(size_t index, void** data, size_t* bytes) = nullptr;
    bool (*is_deterministic)() = nullptr;
    const char* (*last_error)() = nullptr;
    int (*get_option)(int option, int64_t* value) = nullptr;
    // Whether a real CANN is loaded instead, whose memory the CPU cannot touch.
    bool is_cann = false;

    static Runtime find()
    {
        Runtime runtime;
        void* library = dlopen("libascendcl.so", RTLD_LAZY | RTLD_NOLOAD);
        if (!library) return runtime;
        const auto look_up = [library](auto& function, const char* name) {
            function = reinterpret_cast<std::decay_t<decltype(function)>>(dlsym(library, name));
        };
        look_up(runtime.submit, "opgenHostSubmit");
        look_up(runtime.fail, "opgenHostFail");
        look_up(runtime.is_device_memory, "opgenHostIsDeviceMemory");
        look_up(runtime.room_after, "opgenHostRoomAfter");
        look_up(runtime.noted_tensor, "opgenHostNotedTensor");
        look_up(runtime.is_deterministic, "opgenHostIsDeterministic");
        look_up(runtime.last_error, "aclGetRecentErrMsg");
        look_up(runtime.get_option, "aclrtGetSysParamOpt");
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
