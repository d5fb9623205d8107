#include "floats.h"

extern "C" __global__ __aicore__ void flip(GM_ADDR x, GM_ADDR y, uint32_t count)
{
    for (uint32_t i = 0; i < count; ++i) {
        floats(y).SetValue(i, floats(x).GetValue(count - 1 - i));
    }
}
