#include "kernel_operator.h"

static_assert(__NPU_ARCH__ == 3510, "this kernel is only for the 950");

extern "C" __global__ __aicore__ void for_another_chip(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}
