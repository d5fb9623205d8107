#include "base/alog_pub.h"

// A project's macros hand CANN's on to each other, which a bare comma in those would break.
#define LOG_IF(condition, log) LOG_IF_EXPANDED(condition, log)
#define LOG_IF_EXPANDED(condition, log) \
    if (condition) log
