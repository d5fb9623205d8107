#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "tile_buffer.h"
#include "tiling.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void accumulate(GM_ADDR total, GM_ADDR terms, GM_ADDR total_ref, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(AccumulateTiling);
    GET_TILING_DATA(plan, tiling);
    ListTensorDesc list((__gm__ void*)terms);
    TPipe pipe;
    TileBuffer<float> result, term;
    result.Init(pipe);
    term.Init(pipe);
    for (uint64_t start = GetBlockIdx() * kTile; start < plan.length; start += GetBlockNum() * kTile) {
        const uint32_t length = plan.length - start < kTile ? plan.length - start : kTile;
        const LocalTensor<float> sum = result.Load((__gm__ float*)total + start, length);
        for (uint32_t at = 0; at < plan.terms; ++at) {
            Axpy(sum, term.Load(list.GetDataPtr<float>(at) + start, length), plan.weights[at], length);
        }
        result.Store((__gm__ float*)total_ref + start, length);
    }
}
