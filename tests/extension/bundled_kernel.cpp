// A vendor's kernel library. Each kernel refuses its call, with a status that tells what it was given.

#include <dlfcn.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>

template <class Symbol>
static Symbol* in_cann(const char* name)
{
    return reinterpret_cast<Symbol*>(dlsym(dlopen("libnnopbase.so", RTLD_LAZY), name));
}

// Answers with the length of the string, if CANN knows of this vendor.
extern "C" int aclnnBundledGetWorkspaceSize(void*, char* mode, void*, uint64_t*, void**)
{
    in_cann<int()>("NnopbaseInit")();
    return std::strstr(*in_cann<const char*>("gBinCollector"), "/vendors/ours") ? 1000 + std::strlen(mode) : 161002;
}

extern "C" int aclnnBundled(void*, uint64_t, void*, void*)
{
    return 0;
}

// Answers with a digit for each integer: its distance below zero, or 9 if it is far from there.
extern "C" int aclnnIntegersGetWorkspaceSize(
    int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, int64_t f, int64_t g, int64_t h, uint64_t*, void**)
{
    int digits = 0;
    for (const int64_t number : {a, b, c, d, e, f, g, h}) {
        digits = digits * 10 + (-9 < number && number <= 0 ? -number : 9);
    }
    return digits;
}

extern "C" int aclnnIntegers(void*, uint64_t, void*, void*)
{
    return 0;
}

// Answers with a digit for each list, which is 1 if it is there.
extern "C" int aclnnPresentGetWorkspaceSize(void* a, void* b, void* c, void* d, void* e, void* f, void* g, uint64_t*, void**)
{
    int digits = 0;
    for (const void* list : {a, b, c, d, e, f, g}) {
        digits = digits * 10 + (list != nullptr);
    }
    return digits;
}

extern "C" int aclnnPresent(void*, uint64_t, void*, void*)
{
    return 0;
}

// What the last kernel saw of CANN's settings, for a test to read.
int64_t deterministic_level;
uint32_t cores_when_planned, cores_when_launched;

static void read_vector_cores(uint32_t* cores) { in_cann<int(int, uint32_t*)>("aclrtGetResInCurrentThread")(1, cores); }

// The one that accepts its call.
extern "C" int aclnnWithWorkspaceGetWorkspaceSize(void*, uint64_t* bytes, void**)
{
    in_cann<int(int, int64_t*)>("aclrtGetSysParamOpt")(0, &deterministic_level);
    read_vector_cores(&cores_when_planned);
    *bytes = 4096;
    return 0;
}

extern "C" int aclnnWithWorkspace(void*, uint64_t, void*, void*)
{
    read_vector_cores(&cores_when_launched);
    return 0;
}
