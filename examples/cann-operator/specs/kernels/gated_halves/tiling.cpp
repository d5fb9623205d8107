#include <algorithm>

#include "register/op_def_registry.h"
#include "tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

static ge::graphStatus TileGatedHalves(gert::TilingContext* context)
{
    const gert::Shape& y = context->GetOutputShape(0)->GetStorageShape();
    GatedHalvesTiling* const tiling = context->GetTilingData<GatedHalvesTiling>();
    tiling->width = y.GetDim(y.GetDimNum() - 1);
    tiling->rows = y.GetShapeSize() / std::max<uint64_t>(tiling->width, 1);
    tiling->scale = *context->GetAttrs()->GetFloat(0);

    const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    context->SetBlockDim(std::min<uint64_t>(std::max<uint64_t>(tiling->rows, 1), chip.GetCoreNumAiv()));
    context->SetTilingKey(context->GetOptionalInputShape(1) == nullptr ? 0 : kWithBias);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling
