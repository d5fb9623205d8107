#include "register/op_def_registry.h"

ge::graphStatus TileMarkedRows(gert::TilingContext* context)
{
    *context->GetTilingData<int64_t>() = *context->GetAttrs()->GetInt(0);
    return context->SetBlockDim(context->GetInputShape(0)->GetStorageShape().GetDim(0));
}
