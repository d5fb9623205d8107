#include <algorithm>

#include "register/op_def_registry.h"
#include "tiling.h"
#include "tiling/tiling_api.h"

namespace optiling {

static ge::graphStatus TileLinearRelu(gert::TilingContext* context)
{
    using matmul_tiling::CubeFormat, matmul_tiling::DataType, matmul_tiling::TPosition;
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const int32_t m = x.GetDim(0), k = x.GetDim(1), n = context->GetInputShape(1)->GetStorageShape().GetDim(0);
    const int32_t rows = std::min(m, 64), columns = std::min(n, 128);

    const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    matmul_tiling::MatmulApiTiling product(chip);
    product.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    product.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT, true);
    product.SetCType(TPosition::VECIN, CubeFormat::ND, DataType::DT_FLOAT);
    product.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    product.EnableBias(true);
    product.SetOrgShape(m, n, k);
    product.SetShape(rows, columns, k);
    product.SetFixSplit((rows + 15) / 16 * 16, (columns + 15) / 16 * 16);
    if (product.GetTiling(context->GetTilingData<LinearReluTiling>()->product) == -1) {
        return ge::GRAPH_FAILED;
    }

    // A block has two vector cores, and they reach its cube core through the system's workspace.
    const int64_t tiles = int64_t((m + rows - 1) / rows) * ((n + columns - 1) / columns);
    context->SetBlockDim(std::min<int64_t>((tiles + 1) / 2, chip.GetCoreNumAic()));
    context->GetWorkspaceSizes(1)[0] = chip.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling
