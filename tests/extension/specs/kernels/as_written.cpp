// What working kernels look like: defined by a macro, behind an #if, with a header from elsewhere and a launcher.

#include "kernel_operator.h"
#include "plan.h"

#define DECLARE_WEIGH(T)                                                                       \
    extern "C" __global__ __aicore__ void weigh_##T(__gm__ void* x, GM_ADDR y, GM_ADDR tiling) \
    {                                                                                          \
        weigh(static_cast<__gm__ T*>(x), reinterpret_cast<__gm__ float*>(y),                   \
              *reinterpret_cast<__gm__ planning::Plan*>(tiling));                              \
    }

// Multiplies each row of a matrix by its weight.
template <typename T>
__aicore__ inline void weigh(__gm__ T* x, __gm__ float* y, __gm__ planning::Plan& plan)
{
    for (int64_t row = 0; row < plan.sizes[0]; ++row) {
        for (int64_t column = 0; column < plan.sizes[1]; ++column) {
            // Each block has cache lines of its own.
            if ((row * plan.sizes[1] + column) / 16 % AscendC::GetBlockNum() != AscendC::GetBlockIdx()) continue;
            const float item = x[row * plan.strides[0] + column * plan.strides[1]];
            y[row * plan.sizes[1] + column] = item * plan.weights[row] * (plan.sign == planning::Sign::kMinus ? -1 : 1) + BIAS;
        }
    }
}

#if __NPU_ARCH__ == 2201
DECLARE_WEIGH(float)
DECLARE_WEIGH(half)
#else
extern "C" __global__ __aicore__ void weigh_float(GM_ADDR x) {}
#endif

extern "C" __global__ __aicore__ void report(__gm__ int64_t* out, GM_ADDR matrix, GM_ADDR workspace, planning::Plan plan)
{
    AscendC::GlobalTensor<int64_t> scratch;
    scratch.SetGlobalBuffer(reinterpret_cast<__gm__ int64_t*>(AscendC::GetUserWorkspace(workspace)));
    scratch.SetValue(0, AscendC::GetBlockNum());
    out[0] = scratch.GetValue(0);
    out[1] = plan.sizes[0];
    out[2] = plan.sizes[1];
    out[3] = plan.strides[0] + plan.strides[1];
}

void launch_weigh(uint32_t blocks, void* stream, uint8_t* x, uint8_t* y, uint8_t* tiling)
{
    weigh_float<<<blocks, nullptr, stream>>>(x, y, tiling);
}
