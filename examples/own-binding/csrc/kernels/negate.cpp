#include "floats.h"

extern "C" __global__ __aicore__ void negate(GM_ADDR x, GM_ADDR y, uint32_t count)
{
    for (uint32_t i = 0; i < count; ++i) {
        floats(y).SetValue(i, -floats(x).GetValue(i));
    }
}

void launch_negate(void* stream, void* x, void* y, uint32_t count)
{
    negate<<<1, nullptr, stream>>>((GM_ADDR)x, (GM_ADDR)y, count);
}
