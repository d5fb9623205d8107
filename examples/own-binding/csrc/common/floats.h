#pragma once

#include "kernel_operator.h"

__aicore__ inline AscendC::GlobalTensor<float> floats(GM_ADDR address)
{
    AscendC::GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer((__gm__ float*)address);
    return tensor;
}
