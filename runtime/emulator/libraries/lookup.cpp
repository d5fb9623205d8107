// `opgen trace` preloads this for a package that was built without opgen. Wherever such a package looks for a CANN
// function at run time, it then finds the stand-in.
//
// The loader tells from the return address who is asking, for $ORIGIN and RTLD_NEXT. So what is passed on to it is a
// tail call.
#include <dlfcn.h>
#include <fnmatch.h>

#include <cstring>

namespace {

#if defined(__x86_64__)
constexpr char kOldestVersion[] = "GLIBC_2.2.5";
#else
constexpr char kOldestVersion[] = "GLIBC_2.17";
#endif

auto real_dlopen() { return reinterpret_cast<decltype(&dlopen)>(dlvsym(RTLD_NEXT, "dlopen", kOldestVersion)); }

auto real_dlsym() { return reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_NEXT, "dlsym", kOldestVersion)); }

// It is null until torch_npu has loaded, which finds what it needs without help.
const char* stand_ins_path = nullptr;

void* stand_ins() { return stand_ins_path ? real_dlopen()(stand_ins_path, RTLD_LAZY) : nullptr; }

bool is_replaced(const char* path)
{
    const char* const slash = std::strrchr(path, '/');
    const char* const name = slash ? slash + 1 : path;
    const auto matches = [name](const char* pattern) { return fnmatch(pattern, name, 0) == 0; };
    return matches("libcust_opapi*.so") || matches("libopapi*.so") || std::strcmp(path, "libruntime.so") == 0;
}

void* find_stand_in(const char* name)
{
    const bool is_of_cann = std::strncmp(name, "acl", 3) == 0 || fnmatch("rt[A-Z]*", name, 0) == 0;
    void* const library = is_of_cann ? stand_ins() : nullptr;
    if (!library) return nullptr;
    void* const found = real_dlsym()(library, name);
    return found ? found : reinterpret_cast<void* (*)(const char*)>(real_dlsym()(library, "opgenTraceKernel"))(name);
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" void opgenTraceRedirect(const char* library) { stand_ins_path = strdup(library); }

extern "C" void* dlopen(const char* path, int flags) noexcept
{
    const bool may_load = path && (flags & RTLD_NOLOAD) == 0;
    return real_dlopen()(may_load && stand_ins_path && is_replaced(path) ? stand_ins_path : path, flags);
}

extern "C" void* dlsym(void* library, const char* name) noexcept
{
    if (void* const found = find_stand_in(name)) return found;
    return real_dlsym()(library, name);
}

#pragma GCC visibility pop
