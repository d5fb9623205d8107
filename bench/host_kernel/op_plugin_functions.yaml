all_version: [v2.10]
custom:
  - func: gated(Tensor x, Tensor y) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: x, dtype: x}
      source: kernels/gated.asc
      blocks: 40
      launch: gated, x, y, out, x.numel()
  - func: product(Tensor x, Tensor y) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: x, dtype: x}
      source: kernels/product.asc
      blocks: 24
      launch: squares, x, y, out, x.size(0)
