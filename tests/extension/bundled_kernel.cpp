// A vendor's kernel library, whose one kernel answers with the length of the string that it is given.

#include <cstdint>
#include <cstring>

extern "C" int aclnnBundledGetWorkspaceSize(void*, char* mode, void*, uint64_t*, void**)
{
    return 1000 + std::strlen(mode);
}

extern "C" int aclnnBundled(void*, uint64_t, void*, void*)
{
    return 0;
}
