#include <algorithm>

#include "register/op_def_registry.h"
#include "tiling.h"
#include "tiling/tiling_api.h"

namespace optiling {

static ge::graphStatus TileLinearReluBackward(gert::TilingContext* context)
{
    using matmul_tiling::CubeFormat, matmul_tiling::DataType, matmul_tiling::TPosition;
    const gert::Shape& weight = context->GetInputShape(3)->GetStorageShape();
    LinearReluBackwardTiling* const plan = context->GetTilingData<LinearReluBackwardTiling>();
    plan->rows = context->GetInputShape(0)->GetStorageShape().GetDim(0);
    plan->outputs = weight.GetDim(0);
    plan->inputs = weight.GetDim(1);

    const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    const auto tile = [&](AscendC::tiling::TCubeTiling& tiling, bool transposes, int32_t m, int32_t k) {
        matmul_tiling::MatmulApiTiling product(chip);
        product.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT, transposes);
        product.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
        product.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
        product.SetOrgShape(m, plan->inputs, k);
        product.SetShape(m, plan->inputs, k);
        return product.GetTiling(tiling) != -1;
    };
    if (!tile(plan->for_x, false, kRows, plan->outputs) || !tile(plan->for_weight, true, plan->outputs, kRows)) {
        return ge::GRAPH_FAILED;
    }

    const int64_t blocks = std::clamp<int64_t>((plan->rows + 2 * kRows - 1) / (2 * kRows), 1, chip.GetCoreNumAic());
    context->SetBlockDim(blocks);
    context->GetWorkspaceSizes(1)[0] = chip.GetLibApiWorkSpaceSize() + 2 * blocks * kRows * plan->outputs * sizeof(float);
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling
