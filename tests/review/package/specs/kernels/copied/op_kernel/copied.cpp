extern "C" __global__ __aicore__ void copied(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}
