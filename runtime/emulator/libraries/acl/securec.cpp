// The string functions of CANN's securec, with which torchair and some packages format their messages.

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "runtime.h"

EXPORT int strcpy_s(char* to, size_t room, const char* from)
{
    if (!to || !from) return EINVAL;
    if (std::strlen(from) >= room) return ERANGE;
    std::strcpy(to, from);
    return 0;
}

EXPORT int vsnprintf_s(char* to, size_t room, size_t most, const char* format, va_list values)
{
    const size_t length = std::vsnprintf(to, std::min(room, most + 1), format, values);
    return length < room && length <= most ? length : -1;
}

EXPORT int snprintf_s(char* to, size_t room, size_t most, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(to, room, most, format, values);
    va_end(values);
    return length;
}
