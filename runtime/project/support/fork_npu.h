// Where a fork declares dtype codes, wrappers, and the questions about the machine and about formats.

#pragma once

#include "op_plugin/utils/op_api_common.h"
#include "torch_npu/csrc/aten/CustomFunctions.h"
#include "torch_npu/csrc/core/npu/GetCANNInfo.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NpuVariables.h"
