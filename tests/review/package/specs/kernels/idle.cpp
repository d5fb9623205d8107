#include "width.h"

extern "C" __global__ __aicore__ void idle(GM_ADDR x) {}
