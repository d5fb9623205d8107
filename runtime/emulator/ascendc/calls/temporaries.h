// The least temporary memory that a high-level call works in, on A2 and A3. Calls check it, and tiling functions ask.
#pragma once

#include <string_view>

#include "../machine/core.h"
#include "chip.h"

namespace opgen::host {

// In repeats, for each dtype.
struct Temporary {
    std::string_view call;
    uint32_t of_half, of_float;
};

// clang-format off
constexpr Temporary kTemporaries[] = {
    {"Sin", 8, 3}, {"Cos", 8, 3}, {"Tan", 10, 4}, {"Asin", 6, 2}, {"Acos", 6, 2}, {"Atan", 12, 5},
    {"Sinh", 4, 1}, {"Cosh", 6, 2}, {"Tanh", 4, 1}, {"Asinh", 3, 3}, {"Acosh", 2, 1}, {"Atanh", 4, 1},
    {"Log2", 1, 0}, {"Erf", 8, 3}, {"Erfc", 16, 7}, {"Lgamma", 13, 8}, {"Digamma", 16, 7},
    {"Floor", 2, 0}, {"Ceil", 2, 1}, {"Trunc", 2, 1}, {"Frac", 4, 0}, {"Sign", 3, 3}, {"Sigmoid", 1, 1},
};
// clang-format on

// Zero where it is not known.
constexpr uint32_t least_temporary_bytes(std::string_view call, uint32_t element_bytes)
{
    for (const Temporary& row : kTemporaries) {
        if (row.call == call && !kIs310P && !kIs950)
            return (element_bytes == 2 ? row.of_half : row.of_float) * kRepeatBytes;
    }
    return 0;
}

// Whether CANN's reference says that this call's temporary buffer may not overlap its operands.
inline bool forbids_shared_temporary(std::string_view call)
{
    // clang-format off
    static constexpr std::string_view kCalls[] = {
        "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh", "Erfc",
        "Lgamma", "Digamma", "Floor", "Ceil", "Trunc", "Round", "Rint", "Sign", "Sigmoid", "Gelu", "FasterGelu",
        "FasterGeluV2", "SwiGLU", "GeGLU", "ReGlu", "Fmod", "Hypot", "Xor", "ClampMin", "ClampMax", "Exp", "Sum",
        "Mean", "SoftMax", "SimpleSoftMax", "SoftmaxFlashV2", "SoftmaxGrad", "SoftmaxGradFront",
    };
    // clang-format on
    for (const std::string_view name : kCalls) {
        if (name == call) return true;
    }
    return false;
}

}  // namespace opgen::host
