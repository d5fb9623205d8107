// ACL's log, which tiling functions write to. Errors go to standard error, and the rest nowhere.

#include <cstdarg>
#include <cstdint>
#include <cstdio>

extern "C" void aclAppLog(int level, const char*, const char* file, uint32_t line, const char* format, ...)
{
    constexpr int kError = 3;
    if (level != kError) return;
    std::va_list values;
    va_start(values, format);
    std::fprintf(stderr, "%s:%u: ", file, line);
    std::vfprintf(stderr, format, values);
    std::fputc('\n', stderr);
    va_end(values);
}
