#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "tiling.h"

using namespace AscendC;

template <TPosition kPosition, bool kTransposes = false>
using Floats = MatmulType<kPosition, CubeFormat::ND, float, kTransposes>;

extern "C" __global__ __aicore__ void linear_relu(
    GM_ADDR x, GM_ADDR weight, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    REGISTER_TILING_DEFAULT(LinearReluTiling);
    GET_TILING_DATA(plan, tiling);
    const auto& sizes = plan.product;
    TPipe pipe;
    Matmul<Floats<TPosition::GM>, Floats<TPosition::GM, true>, Floats<TPosition::VECIN>, Floats<TPosition::GM>> product;
    // The cube core stays here, and does what the vector cores ask of it.
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &sizes);

    GlobalTensor<float> inputs, weights, biases, results;
    inputs.SetGlobalBuffer((__gm__ float*)x);
    weights.SetGlobalBuffer((__gm__ float*)weight);
    biases.SetGlobalBuffer((__gm__ float*)bias);
    results.SetGlobalBuffer((__gm__ float*)y);
    TQue<TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, sizes.baseM * sizes.baseN * sizeof(float));

    const int64_t across = Ceil(sizes.N, sizes.singleCoreN), tiles = Ceil(sizes.M, sizes.singleCoreM) * across;
    for (int64_t index = GetBlockIdx(); index < tiles; index += 2 * GetBlockNum()) {
        const int64_t row = index / across * sizes.singleCoreM, column = index % across * sizes.singleCoreN;
        const uint16_t rows = sizes.M - row < sizes.singleCoreM ? sizes.M - row : sizes.singleCoreM;
        const uint32_t columns = sizes.N - column < sizes.singleCoreN ? sizes.N - column : sizes.singleCoreN;
        product.SetSingleShape(rows, columns, sizes.Ka);
        product.SetTensorA(inputs[row * sizes.Ka]);
        product.SetTensorB(weights[column * sizes.Kb], true);
        product.SetBias(biases[column]);
        product.Iterate();

        LocalTensor<float> tile = queue.AllocTensor<float>();
        product.GetTensorC(tile, 0, true);
        product.End();
        Relu(tile, tile, rows * columns);
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
        const DataCopyExtParams extent{rows, columns * 4, 0, (sizes.N - columns) * 4, 0};
        DataCopyPad(results[row * sizes.N + column], tile, extent);
        queue.FreeTensor(tile);
    }
}
