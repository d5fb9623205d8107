#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

constexpr size_t kRank = 2;

BEGIN_TILING_DATA_DEF(ColumnSumsTiling)
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_ARR(int64_t, kRank, sizes);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ColumnSums, ColumnSumsTiling)

}  // namespace optiling
