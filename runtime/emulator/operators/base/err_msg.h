// How a tiling function says why it refuses a call. The reason becomes part of the error that Python gets.

#pragma once

#include <cstdio>

namespace opgen::host {
inline thread_local char reported_error[1024];
}

#define REPORT_INNER_ERR_MSG(code, ...) \
    std::snprintf(opgen::host::reported_error, sizeof(opgen::host::reported_error), __VA_ARGS__)
