// The conversions between torch's dtypes and CANN's. torch_npu declares them, and does not export them.

#pragma once

#include "torch_npu/csrc/custom_dtype/Init.h"
#include "torch_npu/csrc/framework/utils/OpPreparation.h"
