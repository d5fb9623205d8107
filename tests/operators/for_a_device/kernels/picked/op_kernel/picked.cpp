#include "kernel_operator.h"

struct Plan {
    int64_t first;
};

// This comes before the type is registered.
__aicore__ inline int64_t place(GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    return plan.first + AscendC::GetBlockIdx();
}

extern "C" __global__ __aicore__ void picked(GM_ADDR x, GM_ADDR index, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Plan);
    // The results share cache lines, so one block writes them all.
    for (int64_t at = place(tiling); AscendC::GetBlockIdx() == 0 && at < AscendC::GetBlockNum(); ++at)
        ((__gm__ DTYPE_Y*)y)[at] = ((__gm__ DTYPE_X*)x)[((__gm__ DTYPE_INDEX*)index)[at]];
}
