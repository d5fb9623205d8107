#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

// The host has no matmul_tiling, so this must not be compiled there.
ge::graphStatus TileCubed(gert::TilingContext* context)
{
    matmul_tiling::MultiCoreMatmulTiling tiling;
    return ge::GRAPH_SUCCESS;
}
