# Entries to append to an example's. Only a device can run their kernels.
  - func: product(Tensor a, Tensor b) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: '{a.size(0), b.size(1)}', dtype: a}
      source: kernels/product.asc
      blocks: cube_core_count()
      tiling_type: Sizes
      tiling: {rows: a.size(0)}
      launch: product, a, b, y, tiling
    reference: a @ b

  - func: product_without_reference(Tensor a, Tensor b) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: '{a.size(0), b.size(1)}', dtype: a}
      source: kernels/product.asc
      blocks: 1
      launch: product, a, b, y, nullptr

  - func: cubed(Tensor x) -> Tensor
    op_api: all_version
    gen_operator:
      type: Cubed
      y: {size: x, dtype: x}
      supports: {x: float32, y: float32}
    reference: x @ x @ x
