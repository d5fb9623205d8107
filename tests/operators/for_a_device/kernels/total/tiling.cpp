#include "register/op_def_registry.h"

ge::graphStatus TileTotal(gert::TilingContext* context)
{
    *context->GetTilingData<int64_t>() = context->GetDeterministic() && *context->GetAttrs()->GetBool(0);
    return context->SetBlockDim(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
}
