// CANN's log. Errors go to standard error, and the rest nowhere.

#pragma once

#include <cstdio>

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_NULL, DLOG_EVENT = 16 };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
enum { OP = 63 };

inline int CheckLogLevel(int, int level) { return level == DLOG_ERROR; }
inline int AlogCheckDebugLevel(int module, int level) { return CheckLogLevel(module, level); }

#define DlogRecord(module, level, ...)         \
    do {                                       \
        if (CheckLogLevel(module, level)) {    \
            std::fprintf(stderr, __VA_ARGS__); \
            std::fputc('\n', stderr);          \
        }                                      \
    } while (false)
#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define DlogSub(module, part, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define dlog_debug(module, ...) DlogRecord(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DlogRecord(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DlogRecord(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) DlogRecord(module, DLOG_ERROR, __VA_ARGS__)
