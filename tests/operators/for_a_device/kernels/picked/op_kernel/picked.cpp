#include "kernel_operator.h"

extern "C" __global__ __aicore__ void picked(GM_ADDR x, GM_ADDR index, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    const int64_t block = AscendC::GetBlockIdx();
    ((__gm__ DTYPE_X*)y)[block] = ((__gm__ DTYPE_X*)x)[((__gm__ DTYPE_INDEX*)index)[block]];
}
