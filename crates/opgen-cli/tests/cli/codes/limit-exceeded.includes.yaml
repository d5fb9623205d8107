all_version: [v2.10]
custom:
  - func: npu_fill(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel: {out: {size: x, dtype: x}, source: kernels/fill.asc, launch: 'fill, out', blocks: 1}
#> kernels/fill.asc
#include "both.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR out) {}
#> kernels/both.h
#include "left.h"
#include "right.h"
#> kernels/left.h
#include "both.h"
#> kernels/right.h
#include "both.h"
