// What `InitValue` asks for: CANN sets an output's memory, on the stream, before the kernel starts.

#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "machine/numbers.h"
#include "register/op_def_registry.h"

namespace opgen::host {

class InitialValue {
public:
    // `check` has seen to it that the number is a zero, or is given in each of the output's dtypes.
    InitialValue(long double number, ge::DataType type, void* start, size_t bytes)
        : item_(ge::GetSizeByDataType(type)), start_(static_cast<char*>(start)), bytes_(bytes)
    {
        if (type == ge::DT_FLOAT) {
            keep(static_cast<float>(number));
        } else if (type == ge::DT_FLOAT16) {
            keep(half(static_cast<double>(number)));
        } else {
            keep(number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number)) : static_cast<uint64_t>(number));
        }
    }

    void operator()() const
    {
        for (size_t at = 0; at < bytes_; ++at) start_[at] = item_[at % item_.size()];
    }

private:
    // A narrower integer is the first bytes of a wide one.
    template <class Number>
    void keep(Number number)
    {
        std::memcpy(item_.data(), &number, std::min(sizeof number, item_.size()));
    }

    std::vector<char> item_;
    char* start_;
    size_t bytes_;
};

}  // namespace opgen::host
