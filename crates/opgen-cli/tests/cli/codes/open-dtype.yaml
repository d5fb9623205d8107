all_version: [v2.7]
custom:
  - func: twice(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: x}
      source: kernels/twice.asc
      blocks: 8
      launch: twice_kernel, x, y, x.numel()
#> kernels/twice.asc
extern "C" __global__ __aicore__ void twice_kernel(GM_ADDR x, GM_ADDR y, uint32_t length) {}
