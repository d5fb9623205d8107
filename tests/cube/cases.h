// What the cube's test kernels share. Each reads its operands from `x` and its settings from `y`, and writes `z`.
#pragma once

#include "../kernel_header/entry.h"

using namespace AscendC;

#define TYPED(type, name)                                                         \
  __global__ type void case_##name(GM_ADDR, GM_ADDR, GM_ADDR, uint32_t);          \
  const auto entry_##name = kernels.emplace(#name, case_##name);                  \
  __global__ type void case_##name(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t)

template <typename T>
GlobalTensor<T> global(GM_ADDR start, uint64_t offset = 0) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<T*>(start));
  return tensor[offset];
}

template <HardEvent kEvent>
void pass() {
  SetFlag<kEvent>(7);
  WaitFlag<kEvent>(7);
}

template <typename T>
void fetch(const LocalTensor<T>& to, const GlobalTensor<T>& from, int rows, int columns, int pitch, int height) {
  DataCopy(to, from, Nd2NzParams(1, rows, columns, 0, pitch, height, 1, 0));
}
