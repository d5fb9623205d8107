// The bounded copies that CANN's host code uses.

#pragma once

#include <cerrno>
#include <cstring>

using errno_t = int;
constexpr errno_t EOK = 0;

inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count)
{
    return count > capacity ? ERANGE : (std::memcpy(to, from, count), EOK);
}

inline errno_t memset_s(void* to, size_t capacity, int byte, size_t count)
{
    return count > capacity ? ERANGE : (std::memset(to, byte, count), EOK);
}
