#include "kernel_operator.h"

extern "C" __global__ __aicore__ void cubed(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    AscendC::MmadParams sizes;
    AscendC::LoadImageToLocalParams image;
}
