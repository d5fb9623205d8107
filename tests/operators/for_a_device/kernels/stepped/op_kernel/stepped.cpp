#include "adv_api/math/sin.h"
#include "kernel_operator.h"
#include "keys.h"

// Its `y` is the input, which the OpDef calls `x`.
template <typename T, uint32_t kStep, bool kIsDown>
__global__ __aicore__ void stepped(GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    const int64_t block = AscendC::GetBlockIdx();
    ((__gm__ T*)z)[block] = ((__gm__ T*)y)[block] + (kIsDown ? -T(kStep) : T(kStep));
}
