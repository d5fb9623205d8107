// A tiling function that asks CANN's helpers for the tilings of two high-level calls.

#include "log/error_code.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(NormedSharesTiling)
TILING_DATA_FIELD_DEF(uint32_t, room);
TILING_DATA_FIELD_DEF_STRUCT(RmsNormTiling, norm);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, shares);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(NormedShares, NormedSharesTiling)

ge::graphStatus TileNormedShares(gert::TilingContext* context)
{
    const gert::Shape& given = context->GetInputTensor(0)->GetShape().GetStorageShape();
    const ge::Shape shape({1, given.GetDim(0), given.GetDim(1)});
    NormedSharesTiling tiling;
    uint32_t most = 0, least = 0;
    AscendC::GetSigmoidMaxMinTmpSize(shape, sizeof(float), false, most, least);
    tiling.set_room(std::min(least, AscendC::GetSoftMaxMinTmpSize(shape, sizeof(float), false)));
    AscendC::GetRmsNormTilingInfo(shape, shape, tiling.get_room(), sizeof(float), tiling.norm);
    AscendC::SoftMaxTilingFunc(shape, sizeof(float), tiling.get_room(), tiling.shares);
    const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    if (AscendC::GetSortTmpSize(chip, 64, sizeof(float)) + AscendC::GetConcatTmpSize(chip, 64, sizeof(float)) != 512) {
        return ge::GRAPH_FAILED;
    }
    TilingDef& base = tiling;
    base.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(base.GetDataSize());
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling
