#include "bounded_tiling.h"
#include "floats.h"

extern "C" __global__ __aicore__ void bounded(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(BoundedTiling);
    GET_TILING_DATA(plan, tiling);
    for (int64_t i = 0; i < plan.count; ++i) {
        const float value = floats(x).GetValue(i);
        floats(y).SetValue(i, value > plan.limit ? plan.limit : value);
    }
}
