// Which chip this is, and which version of CANN. torch_npu declares these questions, and does not export them.

#pragma once

#include <string>

#include "torch_npu/csrc/core/npu/GetCANNInfo.h"
#include "torch_npu/csrc/core/npu/NpuVariables.h"
