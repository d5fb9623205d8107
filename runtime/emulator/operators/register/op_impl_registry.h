// Tiling and inference that are registered apart from their OpDef.

#pragma once

#include <map>
#include <string>

#include "register/contexts.h"

namespace gert {

struct OpImpl {
    ge::graphStatus (*tile)(TilingContext*) = nullptr;
    // Makes what the tiling function gets from GetCompileInfo, or null if the operator's own function fails.
    std::shared_ptr<void> (*compile)(const OpImpl&, const ExtendedKernelContext&) = nullptr;
    ge::graphStatus (*parse)(TilingParseContext*) = nullptr;

    static OpImpl& of(const std::string& op_type)
    {
        static std::map<std::string, OpImpl> all;
        return all[op_type];
    }

    OpImpl& Tiling(decltype(tile) function, size_t = 0) { return tile = function, *this; }

    template <class Info>
    OpImpl& TilingParse(decltype(parse) function)
    {
        parse = function;
        compile = [](const OpImpl& self, const ExtendedKernelContext& call) -> std::shared_ptr<void> {
            TilingParseContext context{call, std::make_shared<Info>()};
            return self.parse(&context) == ge::GRAPH_SUCCESS ? context.info : nullptr;
        };
        return *this;
    }

    // Only a graph runs these.
    OpImpl& InferShape(ge::graphStatus (*)(InferShapeContext*)) { return *this; }
    OpImpl& InferDataType(ge::graphStatus (*)(InferDataTypeContext*)) { return *this; }
    OpImpl& InputsDataDependency(std::initializer_list<int32_t>) { return *this; }
    OpImpl& TilingInputsDataDependency(std::initializer_list<int32_t>) { return *this; }
};

}  // namespace gert

#define OPGEN_IMPL(part, op_type) \
    [[maybe_unused]] static gert::OpImpl& opgen_##part##_##op_type = gert::OpImpl::of(#op_type)
#define IMPL_OP(op_type) OPGEN_IMPL(all, op_type)
#define IMPL_OP_OPTILING(op_type) OPGEN_IMPL(tiling, op_type)
#define IMPL_OP_INFERSHAPE(op_type) OPGEN_IMPL(inference, op_type)
