#include "torch_npu/csrc/aten/NPUNativeFunctions.h"
int registers() { return at_npu::NPUNativeFunctions::npu_halve(1); }
