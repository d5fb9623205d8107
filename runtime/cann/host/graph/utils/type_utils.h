// Names of dtypes and formats, for a tiling function's messages. The host gives their numbers.

#pragma once

#include <string>

#include "graph/types.h"

namespace ge {

struct TypeUtils {
    static std::string DataTypeToSerialString(DataType type) { return "ge::DataType(" + std::to_string(type) + ")"; }
    static std::string FormatToSerialString(Format format) { return "ge::Format(" + std::to_string(format) + ")"; }
};

}  // namespace ge
