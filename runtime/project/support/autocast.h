// What an op's `autocast` key does under torch.autocast("npu"). The policies are those of ATen/autocast_mode.h.

#pragma once

#include <torch/library.h>

namespace opgen {

enum class Autocast { lower_precision_fp, fp32, fp32_set_opt_dtype, promote };

// A tensor that the op writes, or returns a view of, is never cast: the op would get a copy.
torch::CppFunction autocast(Autocast policy);

// The policy fp32_append_dtype: `target` is an overload with the same arguments, and then a dtype.
torch::CppFunction autocast_to(const char* target, const char* overload);

}  // namespace opgen
