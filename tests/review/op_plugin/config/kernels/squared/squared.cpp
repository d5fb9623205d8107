extern "C" __global__ __aicore__ void squared(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}
