// What the test kernels share. Each reads `x` and `y`, writes `z`, and is found by its name.
#pragma once

#include <map>
#include <string>

#include "kernel_operator.h"

using Kernel = void (*)(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t n);

inline std::map<std::string, Kernel> kernels;

#define KERNEL(name)                                                                      \
  extern "C" __global__ __aicore__ void case_##name(GM_ADDR, GM_ADDR, GM_ADDR, uint32_t); \
  const auto entry_##name = kernels.emplace(#name, case_##name);                          \
  void case_##name(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t n)

// Holds the `n` elements of each tensor in local memory. The result starts as what `z` has.
template <typename In, typename Out>
struct Staged {
  Staged(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t n) : n(n) {
    a = stage(gx, x), b = stage(gy, y), c = stage(gz, z);
    tmp = buffer<uint8_t>(1024);
    AscendC::PipeBarrier<PIPE_ALL>();
  }

  template <typename T>
  AscendC::LocalTensor<T> buffer(uint32_t size) {
    AscendC::TBuf<> memory;
    pipe.InitBuffer(memory, size * sizeof(T));
    return memory.Get<T>();
  }

  template <typename T>
  AscendC::LocalTensor<T> stage(AscendC::GlobalTensor<T>& global, GM_ADDR address) {
    global.SetGlobalBuffer((__gm__ T*)address, n);
    const auto local = buffer<T>(n);
    AscendC::DataCopy(local, global, n);
    return local;
  }

  uint32_t n;
  AscendC::TPipe pipe;
  AscendC::GlobalTensor<In> gx, gy;
  AscendC::GlobalTensor<Out> gz;
  AscendC::LocalTensor<In> a, b;
  AscendC::LocalTensor<Out> c;
  AscendC::LocalTensor<uint8_t> tmp;
};

// A kernel whose statements turn the local `a` and `b` into `c`.
#define STAGED(name, In, Out, ...)                          \
  KERNEL(name) {                                            \
    Staged<In, Out> staged(x, y, z, n);                     \
    auto& [count, pipe, gx, gy, gz, a, b, c, tmp] = staged; \
    __VA_ARGS__;                                            \
    AscendC::PipeBarrier<PIPE_ALL>();                       \
    AscendC::DataCopy(gz, c, n);                            \
  }

#define FLOATS(name, ...) STAGED(name, float, float, __VA_ARGS__)
