#include "register/op_def_registry.h"
#include "tiling.h"

namespace optiling {

static ge::graphStatus TileAccumulate(gert::TilingContext* context)
{
    const gert::Shape& total = context->GetInputShape(0)->GetStorageShape();
    const auto* const weights = context->GetAttrs()->GetListFloat(0);
    AccumulateTiling* const tiling = context->GetTilingData<AccumulateTiling>();
    tiling->length = total.GetShapeSize();
    tiling->terms = weights->GetSize();
    if (tiling->terms > kMostTerms || context->GetDynamicInputShape(1, tiling->terms) != nullptr) {
        return ge::GRAPH_FAILED;
    }
    for (uint32_t at = 0; at < tiling->terms; ++at) {
        const gert::StorageShape* const term = context->GetDynamicInputShape(1, at);
        if (term == nullptr || term->GetStorageShape() != total) {
            return ge::GRAPH_FAILED;
        }
        tiling->weights[at] = weights->GetData()[at];
    }
    context->SetBlockDim(8);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling
