// A cube core's arithmetic, on plain arrays whose rows follow each other. It knows nothing of fractals or of checks.
#pragma once

#include "../machine/numbers.h"
#include "parameters.h"

namespace opgen::host {

enum class Element { kInt4, kInt8, kUint8, kInt32, kHalf, kBfloat16, kFloat, kOther };

template <typename T>
constexpr Element kElement = std::is_same_v<T, int4b_t>      ? Element::kInt4
                             : std::is_same_v<T, int8_t>     ? Element::kInt8
                             : std::is_same_v<T, uint8_t>    ? Element::kUint8
                             : std::is_same_v<T, int32_t>    ? Element::kInt32
                             : std::is_same_v<T, half>       ? Element::kHalf
                             : std::is_same_v<T, bfloat16_t> ? Element::kBfloat16
                             : std::is_same_v<T, float>      ? Element::kFloat
                                                             : Element::kOther;

constexpr uint32_t bits_of(Element element)
{
    constexpr uint32_t kBitsOf[] = {4, 8, 8, 32, 16, 16, 32, 0};
    return kBitsOf[int(element)];
}

// What a product of such operands is summed in; kOther if a cube core does not multiply them.
constexpr Element sum_of(Element operand)
{
    if (operand == Element::kInt4 || operand == Element::kInt8) return Element::kInt32;
    return operand >= Element::kHalf && operand <= Element::kFloat ? Element::kFloat : Element::kOther;
}

// Turns operands into the floats that `multiply` takes. In HF32 mode it rounds floats.
void widen(Element element, const void* from, float* to, uint64_t count);

// `pitch` elements lie between the starts of two stored rows. Those are the matrix's columns, if it is transposed.
struct Factor {
    const float* data;
    uint32_t pitch;
    bool is_transposed = false;
};

// Sets the m by n `sums` to the product of an m by k and a k by n matrix, or adds that to them. The second form is for
// widened integers, and is exact until it saturates.
void multiply(uint32_t m, uint32_t n, uint32_t k, Factor left, Factor right, float* sums, bool adds);
void multiply(uint32_t m, uint32_t n, uint32_t k, Factor left, Factor right, int32_t* sums, bool adds);

// What Fixpipe does to sums on their way out.
struct Conversion {
    Element from, to;
    QuantMode_t mode;
    bool rectifies;
    // One for each column or one for all, as the mode has it.
    const uint64_t* quantizers;

    bool is_by_column() const { return mode == VDEQF16 || mode == VQF322B8_PRE || mode == VREQ8; }
};

// Converts one row. It faults if the mode is not for these dtypes.
void convert_sums(const Conversion& how, const void* from, void* to, uint64_t count);

// A kernel that names no type gets a cube core if its source has a product. A template that multiplies says so by
// naming this, which then runs as the library is loaded.
extern bool source_has_product;
template <typename>
inline const bool kNotesProduct = source_has_product = true;

}  // namespace opgen::host
