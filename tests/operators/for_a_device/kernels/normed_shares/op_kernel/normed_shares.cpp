#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void normed_shares(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    const uint32_t rows = plan.shares.srcM, columns = plan.shares.srcK, count = plan.shares.srcSize;
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    to.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
    TPipe pipe;
    TBuf<TPosition::VECCALC> first, second, scales, room;
    pipe.InitBuffer(first, count * sizeof(float));
    pipe.InitBuffer(second, count * sizeof(float));
    pipe.InitBuffer(scales, columns * sizeof(float));
    pipe.InitBuffer(room, plan.room);
    const LocalTensor<float> values = first.Get<float>(), normed = second.Get<float>(), ones = scales.Get<float>();

    DataCopy(values, from, count);
    Duplicate(ones, 1.0f, columns);
    PipeBarrier<PIPE_ALL>();
    RmsNorm(normed, values, ones, room.Get<uint8_t>(), 0.5f, plan.norm);
    SoftMax(values, normed, room.Get<uint8_t>(), plan.shares, {rows, columns, rows, columns});
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, values, count);
}
