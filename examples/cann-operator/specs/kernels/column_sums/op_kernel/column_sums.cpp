// Each block sums some rows into the workspace, and then the first one sums those. It is written to be short, not fast.

#include "kernel_operator.h"

using namespace AscendC;

__aicore__ inline void store(const LocalTensor<float>& local, const GlobalTensor<float>& to, float value)
{
    local.SetValue(0, value);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(to, local, DataCopyExtParams{1, sizeof(float), 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
}

extern "C" __global__ __aicore__ void column_sums(GM_ADDR x, GM_ADDR sums, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    const int64_t rows = plan.sizes[0], columns = plan.sizes[1];
    GlobalTensor<DTYPE_X> matrix;
    GlobalTensor<float> parts, result;
    matrix.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x));
    parts.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace));
    result.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(sums));
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 32);
    const LocalTensor<float> local = buffer.Get<float>();

    for (int64_t column = 0; column < columns; ++column) {
        float sum = 0;
        for (int64_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
            sum += static_cast<float>(matrix.GetValue(row * columns + column));
        }
        store(local, parts[GetBlockIdx() * columns + column], sum);
    }
    SyncAll();
    for (int64_t column = 0; column < columns && GetBlockIdx() == 0; ++column) {
        float sum = 0;
        for (int64_t block = 0; block < GetBlockNum(); ++block) {
            sum += parts.GetValue(block * columns + column);
        }
        store(local, result[column], sum * plan.scale);
    }
}
