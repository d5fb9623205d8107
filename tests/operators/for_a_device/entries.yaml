# Entries to append to an example's. They are as other projects write them, or only a device can run their kernels.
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

  - func: summed_by_cube(Tensor x, bool small=False) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: x}
      source: kernels/summed.asc
      blocks: 1
      workspace: 1024
      launch: summed, x, y, small, workspace

  - func: cubed(Tensor x) -> Tensor
    op_api: all_version
    gen_operator:
      type: Cubed
      y: {size: x, dtype: x}
      supports: {x: float32, y: float32}
    reference: x @ x @ x

  - func: for_another_chip(Tensor x) -> Tensor
    op_api: all_version
    soc: ascend950
    gen_operator:
      type: ForAnotherChip
      y: {size: x, dtype: x}
      supports: {x: int64, y: int64}

  - func: picked(Tensor x, Tensor index) -> Tensor
    op_api: all_version
    gen_operator:
      type: Picked
      y: {size: index, dtype: x}
      supports:
        x: [int8, int8, int8, int16, int16, int16, int32, int32, int32, int64, int64, int64, float16, float16, float16, float32, float32, float32]
        index: [int16, int32, int64, int16, int32, int64, int16, int32, int64, int16, int32, int64, int16, int32, int64, int16, int32, int64]
        y: [int8, int8, int8, int16, int16, int16, int32, int32, int32, int64, int64, int64, float16, float16, float16, float32, float32, float32]
    # Random indexes would be out of bounds, and any others would give other values.
    reference: x[[2, 0, 2, 1]]
    samples:
      - x: float32[3]
        index: int64[4] = [2, 0, 2, 1]

  - func: stepped(Tensor x, int step) -> Tensor
    op_api: all_version
    gen_operator:
      type: Stepped
      y: {size: x, dtype: x}
      supports: {x: [float32, int32], y: [float32, int32]}

  - func: normed_shares(Tensor x) -> Tensor
    op_api: all_version
    gen_operator:
      type: NormedShares
      y: {size: x, dtype: x}
      supports: {x: float32, y: float32}

  - func: marked_rows(Tensor(a!) cache, int row_stride) -> ()
    op_api: all_version
    gen_operator:
      type: MarkedRows
      # Each block marks one row, and short rows share a cache line.
      accept: [shared_line]
      strided: [cache]
      supports: {cache: float32}

  # It has sources of its own for the 950.
  - func: by_chip(Tensor x) -> Tensor
    op_api: all_version
    gen_operator:
      type: Hypot
      y: {size: x, dtype: x}
      supports: {x: float32, y: float32}

  - func: span_sums(Tensor x, int[] edges, float[]? weights, bool[] kept) -> Tensor
    op_api: all_version
    gen_operator:
      type: SpanSums
      y: {size: '{int64_t(edges.size()) - 1}', dtype: x}
      supports: {x: float32, edges: [int32, int64], weights: float32, kept: bool, y: float32}

  # Each block adds one element. In deterministic mode, the operator's take turns if `obeys`.
  - func: total(Tensor x, bool obeys) -> Tensor
    op_api: all_version
    gen_operator:
      type: Total
      y: {size: '{1}', dtype: x, fill: 0}
      supports: {x: float32, y: float32}

  - func: direct_total(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: '{1}', dtype: x, fill: 0}
      source: kernels/direct_total.asc
      blocks: x.numel()
      launch: direct_total, x, y
