// A prototype for graphs, which the host has none of. So REG_OP and its parts make a function that nothing calls.

#pragma once

#include_next "graph/operator_reg.h"

namespace opgen::host {

struct Prototype {
    Prototype& Part() { return *this; }
};

}  // namespace opgen::host

#undef REG_OP
#undef OP_END_FACTORY_REG
#undef INPUT
#undef OPTIONAL_INPUT
#undef DYNAMIC_INPUT
#undef OUTPUT
#undef DYNAMIC_OUTPUT
#undef ATTR
#undef REQUIRED_ATTR
#undef DATATYPE

// clang-format off
#define REG_OP(type) inline void opgen_prototype_of_##type() { ::opgen::host::Prototype()
#define OP_END_FACTORY_REG(type) Part(); }
// clang-format on
#define INPUT(...) Part()
#define OPTIONAL_INPUT(...) Part()
#define DYNAMIC_INPUT(...) Part()
#define OUTPUT(...) Part()
#define DYNAMIC_OUTPUT(...) Part()
#define ATTR(...) Part()
#define REQUIRED_ATTR(...) Part()
#define DATATYPE(...) Part()
