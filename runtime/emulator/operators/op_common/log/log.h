// The log and the checks that CANN's operator repositories use. An error becomes part of the one that Python gets.

#pragma once

#include <cinttypes>
#include <sstream>
#include <string>

#include "base/err_msg.h"
#include "graph/utils/type_utils.h"
#include "register/contexts.h"
#include "toolchain/slog.h"

namespace Ops::Base {

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (const int64_t dim : shape.dims) text += (text.empty() ? "" : ", ") + std::to_string(dim);
    return "[" + text + "]";
}

}  // namespace Ops::Base

namespace opgen::host {

template <class... Parts>
void report_invalid(const char* what, const Parts&... parts)
{
    std::ostringstream text;
    ((text << "; " << parts), ...);
    REPORT_INNER_ERR_MSG("", "invalid %s%s", what, text.str().c_str());
}

}  // namespace opgen::host

#define OP_LOGD(...) static_cast<void>(0)
#define OP_LOGI(...) static_cast<void>(0)
#define OP_LOGW(...) static_cast<void>(0)
#define OpLogSub(...) static_cast<void>(0)
#define OP_LOGE(who, ...) REPORT_INNER_ERR_MSG("", __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGE_WITH_INVALID_ATTR(who, ...) ::opgen::host::report_invalid("attribute", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(who, ...) ::opgen::host::report_invalid("input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(who, ...) ::opgen::host::report_invalid("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(who, ...) ::opgen::host::report_invalid("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(who, ...) ::opgen::host::report_invalid("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(who, ...) ::opgen::host::report_invalid("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(who, ...) ::opgen::host::report_invalid("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(who, ...) ::opgen::host::report_invalid("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(who, ...) ::opgen::host::report_invalid("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(who, ...) ::opgen::host::report_invalid("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(who, ...) ::opgen::host::report_invalid("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(who, ...) ::opgen::host::report_invalid("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(who, ...) ::opgen::host::report_invalid("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(who, ...) ::opgen::host::report_invalid("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(who, ...) ::opgen::host::report_invalid("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(who, ...) ::opgen::host::report_invalid("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(who, ...) ::opgen::host::report_invalid("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(who, ...) ::opgen::host::report_invalid("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(who, ...) ::opgen::host::report_invalid("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(who, ...) ::opgen::host::report_invalid("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(who, ...) ::opgen::host::report_invalid("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(who, ...) ::opgen::host::report_invalid("value", __VA_ARGS__)

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (false)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
