#include "kernel_operator.h"
#include "tile_buffer.h"
#include "tiling.h"

using namespace AscendC;

template <class T, bool kAddsBias>
__aicore__ inline void Gate(__gm__ T* x, __gm__ T* bias, __gm__ T* y, const GatedHalvesTiling& plan)
{
    TPipe pipe;
    TileBuffer<T> result, other;
    result.Init(pipe);
    other.Init(pipe);
    for (uint64_t row = GetBlockIdx(); row < plan.rows; row += GetBlockNum()) {
        for (uint64_t column = 0; column < plan.width; column += kTile) {
            const uint32_t length = plan.width - column < kTile ? plan.width - column : kTile;
            __gm__ T* const first = x + 2 * row * plan.width + column;
            const LocalTensor<T> product = result.Load(first, length);
            Mul(product, product, other.Load(first + plan.width, length), length);
            PipeBarrier<PIPE_V>();
            Muls(product, product, static_cast<T>(plan.scale), length);
            if constexpr (kAddsBias) {
                Add(product, product, other.Load(bias + column, length), length);
            }
            result.Store(y + row * plan.width + column, length);
        }
    }
}

extern "C" __global__ __aicore__ void gated_halves(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(GatedHalvesTiling);
    GET_TILING_DATA(plan, tiling);
    if (TILING_KEY_IS(0)) {
        Gate<DTYPE_X, false>((__gm__ DTYPE_X*)x, nullptr, (__gm__ DTYPE_X*)y, plan);
    } else if (TILING_KEY_IS(1)) {
        Gate<DTYPE_X, true>((__gm__ DTYPE_X*)x, (__gm__ DTYPE_X*)bias, (__gm__ DTYPE_X*)y, plan);
    }
}
