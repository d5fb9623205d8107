#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    *context->GetTilingData<int64_t>() = 0;
    return context->SetBlockDim(context->GetInputShape(1)->GetStorageShape().GetShapeSize());
}

namespace ops {
class Picked : public OpDef {
public:
    explicit Picked(const char* name) : OpDef(name)
    {
        Input("x").DataTypeList({ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_FLOAT16, ge::DT_FLOAT});
        Input("index").DataTypeList({ge::DT_INT16, ge::DT_INT32, ge::DT_INT64});
        Output("y").Follow("x", FollowType::DTYPE);
        AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend950");
    }
};
OP_ADD(Picked);
}  // namespace ops
