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

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_OPERATOR(symbol, call, ...)                                                          \
    template <typename T>                                                                          \
    auto operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b)                         \
    {                                                                                              \
        return emu::Operation{[=](const auto& dst) { call(__VA_ARGS__, emu::Site(nullptr, 0)); }}; \
    }
#define OPGEN_ARITHMETIC(symbol, call) OPGEN_OPERATOR(symbol, call, dst, a, b, dst.GetSize())
#define OPGEN_BITWISE(symbol, call) \
    OPGEN_OPERATOR(symbol, call, dst, a, b, dst.GetSize() * (emu::kIs950 ? 1 : sizeof(T) / 2))
#define OPGEN_COMPARISON(symbol, mode) OPGEN_OPERATOR(symbol, Compare, dst, a, b, CMPMODE::mode, a.GetSize())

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
