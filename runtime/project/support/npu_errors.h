// The line with which OPS_ERROR and its like end a message. torch_npu declares its function, and does not export it.

#pragma once

#include "torch_npu/csrc/core/npu/NPUException.h"
