#include "width.h"

extern "C" __global__ __aicore__ void idlex(GM_ADDR x) {}
