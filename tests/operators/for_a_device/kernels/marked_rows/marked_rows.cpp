#include "kernel_operator.h"

extern "C" __global__ __aicore__ void marked_rows(GM_ADDR cache, GM_ADDR same, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA_WITH_STRUCT(int64_t, row_stride, tiling);
    AscendC::GlobalTensor<float> rows;
    rows.SetGlobalBuffer((__gm__ float*)cache);
    rows.SetValue(AscendC::GetBlockIdx() * row_stride, 1.0f);
}
