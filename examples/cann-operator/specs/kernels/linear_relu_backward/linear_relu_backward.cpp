#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "tile_buffer.h"
#include "tiling.h"

using namespace AscendC;

template <bool kTransposes>
using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float, kTransposes>;

__aicore__ inline GlobalTensor<float> At(GM_ADDR start, int64_t offset)
{
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer((__gm__ float*)start + offset);
    return tensor;
}

extern "C" __global__ __aicore__ void linear_relu_backward(
    GM_ADDR grad, GM_ADDR y, GM_ADDR x, GM_ADDR weight, GM_ADDR grad_x, GM_ADDR grad_weight, GM_ADDR grad_bias,
    GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    REGISTER_TILING_DEFAULT(LinearReluBackwardTiling);
    GET_TILING_DATA(plan, tiling);
    TPipe pipe;
    Matmul<Floats<false>, Floats<false>, Floats<false>> for_x;
    Matmul<Floats<true>, Floats<false>, Floats<false>> for_weight;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), for_x, &plan.for_x, for_weight, &plan.for_weight);

    TileBuffer<float> gradient, result;
    gradient.Init(pipe);
    result.Init(pipe);
    TBuf<TPosition::VECCALC> mask;
    pipe.InitBuffer(mask, kTile / 8);
    // A comparison takes whole repeats, so it reads past the end of a row.
    result.Clear();
    // The gradient that passes the ReLU waits in this core's part of the workspace for both products.
    const int64_t passed = GetBlockIdx() * kRows * plan.outputs;

    for (int64_t first = GetBlockIdx() * kRows; first < plan.rows; first += 2 * GetBlockNum() * kRows) {
        const int64_t rows = plan.rows - first < kRows ? plan.rows - first : kRows;
        for (int64_t row = 0; row < rows; ++row) {
            for (int64_t column = 0; column < plan.outputs; column += kTile) {
                const uint32_t length = plan.outputs - column < kTile ? plan.outputs - column : kTile;
                const int64_t at = row * plan.outputs + column, from = first * plan.outputs + at;
                const LocalTensor<float> values = gradient.Load((__gm__ float*)grad + from, length);
                const LocalTensor<float> results = result.Load((__gm__ float*)y + from, length);
                CompareScalar(mask.Get<uint8_t>(), results, 0.0f, CMPMODE::GT, AlignUp(length, 64));
                PipeBarrier<PIPE_V>();
                Select(values, mask.Get<uint8_t>(), values, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, length);
                gradient.Store((__gm__ float*)workspace + passed + at, length);
                SetAtomicAdd<float>();
                gradient.Store((__gm__ float*)grad_bias + column, length);
                SetAtomicNone();
            }
        }
        for_x.SetSingleShape(rows, plan.inputs, plan.outputs);
        for_x.SetTensorA(At(workspace, passed));
        for_x.SetTensorB(At(weight, 0));
        for_x.IterateAll(At(grad_x, first * plan.inputs));
        for_x.End();

        constexpr uint8_t kAdds = 1;
        for_weight.SetSingleShape(plan.outputs, plan.inputs, rows);
        for_weight.SetTensorA(At(workspace, passed), true);
        for_weight.SetTensorB(At(x, first * plan.inputs));
        for_weight.IterateAll(At(grad_weight, 0), kAdds);
        for_weight.End();
    }
}
