// An operator project as msopgen lays one out, with its own OpDef. `opgen import` wrote its entry.

#include <algorithm>

#include "column_sums_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    int64_t sizes[kRank] = {shape.GetDim(0), shape.GetDim(1)};
    ColumnSumsTiling tiling;
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.set_sizes(sizes);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());

    const int64_t blocks = std::min<int64_t>(std::max<int64_t>(sizes[0], 1), chip.GetCoreNumAiv());
    context->SetBlockDim(blocks);
    context->GetWorkspaceSizes(1)[0] = chip.GetLibApiWorkSpaceSize() + blocks * sizes[1] * sizeof(float);
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class ColumnSums : public OpDef {
public:
    explicit ColumnSums(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        this->Output("sums").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        this->Attr("scale").AttrType(OPTIONAL).Float(1.0f);
        this->AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(ColumnSums);

}  // namespace ops
