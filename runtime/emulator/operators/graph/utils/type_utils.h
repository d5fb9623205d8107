// Sizes of dtypes, and names for a tiling function's messages. For a name the host gives a number.

#pragma once

#include <string>

#include "graph/types.h"

namespace ge {

struct TypeUtils {
    struct Name {
        std::string text;
        const char* GetString() const { return text.c_str(); }
    };

    static Name DataTypeToAscendString(DataType type) { return {DataTypeToSerialString(type)}; }
    static Name FormatToAscendString(Format format) { return {FormatToSerialString(format)}; }
    static std::string DataTypeToSerialString(DataType type) { return "ge::DataType(" + std::to_string(type) + ")"; }
    static std::string FormatToSerialString(Format format) { return "ge::Format(" + std::to_string(format) + ")"; }

    static bool GetDataTypeLength(DataType type, uint32_t& bytes)
    {
        const int size = GetSizeByDataType(type);
        if (size > 0) bytes = size;
        return size > 0;
    }
};

}  // namespace ge
