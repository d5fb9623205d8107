#include "kernel_operator.h"
#include "kernel_tpipe_impl.h"

// It has the name of a function of C's library.
extern "C" __global__ __aicore__ void hypot(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    *(__gm__ float*)y = *(__gm__ float*)x * AscendC::PI + sbitset1(sbitset0(7, 1), 3);
}
