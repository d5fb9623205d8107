#include <acl/acl_base.h>

#include "register/op_def_registry.h"

namespace optiling {
ge::graphStatus TileHypot(gert::TilingContext* context)
{
    aclAppLog(ACL_INFO, __FUNCTION__, __FILE__, __LINE__, "one block");
    return context->SetBlockDim(1);
}
}  // namespace optiling

namespace ops {
class Hypot : public OpDef {
public:
    explicit Hypot(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({{ge::FORMAT_ND}});
        Output("y").Follow("x");
        AICore().SetTiling(optiling::TileHypot).AddConfig("ascend910b");
    }
};
OP_ADD(Hypot);
}  // namespace ops
