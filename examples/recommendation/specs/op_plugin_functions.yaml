# Two ops of a recommendation model, each the other's backward. A jagged tensor is the rows of all its
# sequences, one after another, with the offset at which each sequence starts and the last one ends.
all_version: [v2.7, v2.8, v2.9, v2.10, v2.11, v2.12, v2.13, v2.14]

custom:
  - func: jagged_to_dense(Tensor values, Tensor offsets, SymInt max_length, float padding=0.0) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Pads or cuts each sequence to max_length rows.
    checks:
      - that: values.dim() == 2 && offsets.dim() == 1 && offsets.size(0) > 0
        else: values has to be a matrix, and offsets a vector that is not empty
    gen_kernel:
      dense:
        size: '{offsets.size(0) - 1, max_length, values.size(1)}'
        dtype: values
        fill: padding
      source: kernels/jagged.asc
      blocks: std::min<int64_t>(offsets.size(0) - 1, 40)
      tiling:
        sequences: offsets.size(0) - 1
        max_length: max_length
        rows: values.size(0)
        width: values.size(1)
      launch: jagged_to_dense, values, offsets, dense, tiling
    # With fbgemm_gpu imported first, leave `define` out, and its own op gets this kernel.
    bind:
      - {name: fbgemm::jagged_to_dense, define: true}
    reference: |
      dense = values.new_full((len(offsets) - 1, max_length, values.shape[1]), padding)
      for at, (start, end) in enumerate(zip(offsets.tolist(), offsets[1:].tolist())):
          rows = values[start:end][:max_length]
          dense[at, : len(rows)] = rows
      return dense
    samples:
      - values: float32[9, 5]
        offsets: int64[2] in 0..9
        max_length: 4
        padding: -1.0

  - func: dense_to_jagged(Tensor dense, Tensor offsets, SymInt rows) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Takes the padding out again. Rows that were cut are zero.
    checks:
      - that: dense.dim() == 3 && offsets.dim() == 1 && offsets.size(0) == dense.size(0) + 1
        else: dense needs three dimensions, and offsets one item more than it has sequences
    gen_kernel:
      values:
        size: '{rows, dense.size(2)}'
        dtype: dense
        fill: 0
      source: kernels/jagged.asc
      blocks: std::min<int64_t>(dense.size(0), 40)
      tiling:
        sequences: dense.size(0)
        max_length: dense.size(1)
        rows: rows
        width: dense.size(2)
      launch: dense_to_jagged, dense, offsets, values, tiling
    reference: |
      values = dense.new_zeros(rows, dense.shape[2])
      for at, (start, end) in enumerate(zip(offsets.tolist(), offsets[1:].tolist())):
          length = max(min(end - start, dense.shape[1]), 0)
          values[start : start + length] = dense[at, :length]
      return values
    samples:
      - dense: float32[1, 4, 5]
        offsets: int64[2] in 0..9
        rows: 9
