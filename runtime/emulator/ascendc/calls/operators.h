// `c = a + b` and its like, which work on the whole of `c`.
#pragma once

#include "select.h"

namespace opgen::host {

template <typename Write>
struct Operation {
    using IsOperation = void;
    Write write_to;
};

template <typename Write>
Operation(Write) -> Operation<Write>;

// An operator can have no default argument, so it learns its place from the conversion of its right operand.
template <typename T>
struct RightOperand {
    RightOperand(const AscendC::LocalTensor<T>& tensor, OPGEN_SITE) : tensor(tensor), site(site) {}

    AscendC::LocalTensor<T> tensor;
    Site site;
};

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_OPERATOR(symbol, call, ...)                                               \
    template <typename T>                                                               \
    auto operator symbol(const LocalTensor<T>& a, std::decay_t<emu::RightOperand<T>> b) \
    {                                                                                   \
        return emu::Operation{[=](const auto& dst) { call(__VA_ARGS__, b.site); }};     \
    }
#define OPGEN_ARITHMETIC(symbol, call) OPGEN_OPERATOR(symbol, call, dst, a, b.tensor, dst.GetSize())
#define OPGEN_BITWISE(symbol, call) \
    OPGEN_OPERATOR(symbol, call, dst, a, b.tensor, dst.GetSize() * (emu::kIs950 ? 1 : sizeof(T) / 2))
#define OPGEN_COMPARISON(symbol, mode) OPGEN_OPERATOR(symbol, Compare, dst, a, b.tensor, CMPMODE::mode, a.GetSize())

OPGEN_ARITHMETIC(+, Add)
OPGEN_ARITHMETIC(-, Sub)
OPGEN_ARITHMETIC(*, Mul)
OPGEN_ARITHMETIC(/, Div)
OPGEN_BITWISE(&, And)
OPGEN_BITWISE(|, Or)
OPGEN_COMPARISON(<, LT)
OPGEN_COMPARISON(>, GT)
OPGEN_COMPARISON(==, EQ)
OPGEN_COMPARISON(!=, NE)
OPGEN_COMPARISON(<=, LE)
OPGEN_COMPARISON(>=, GE)
#undef OPGEN_COMPARISON
#undef OPGEN_BITWISE
#undef OPGEN_ARITHMETIC
#undef OPGEN_OPERATOR

}  // namespace AscendC
