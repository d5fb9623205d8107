#include "adv_api/math/sin.h"
#include "kernel_operator.h"
#include "keys.h"

// Its `y` is the input, which the OpDef calls `x`.
template <typename T, uint32_t kStep, bool kIsDown>
__global__ __aicore__ void stepped(GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    // The results share cache lines, so one block writes them all.
    for (int64_t block = 0; AscendC::GetBlockIdx() == 0 && block < AscendC::GetBlockNum(); ++block)
        ((__gm__ T*)z)[block] = ((__gm__ T*)y)[block] + (kIsDown ? -T(kStep) : T(kStep));
}
