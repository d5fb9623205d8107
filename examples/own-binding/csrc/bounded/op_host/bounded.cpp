#include "../op_kernel/bounded_tiling.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    *context->GetTilingData<BoundedTiling>() = {count, *context->GetAttrs()->GetFloat(0)};
    return context->SetBlockDim(1);
}

namespace ops {
class Bounded : public OpDef {
public:
    explicit Bounded(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").Follow("x");
        Attr("limit").Float();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Bounded);
}  // namespace ops
