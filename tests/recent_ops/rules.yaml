rules:
  # MX scales: one for each block of 32 along `dim`, stored in pairs.
  - rule: mx_scale_size(SymInt[] shape, int dim) -> int[]
    is: 'concat_dims(replace_dim(shape, dim, CeilDiv(shape[dim < 0 ? dim + int64_t(shape.size()) : dim], 64)), {2})'
  # The same along rows, where each group starts a new block.
  - rule: row_scale_size(SymInt[] shape, Tensor? groups) -> int[]
    is: >-
      groups ? concat_dims(replace_dim(shape, -2, drop_dim(shape, -1).back() / 64 + groups->size(0)), {2})
      : mx_scale_size(shape, -2)
  # The time steps and the batch of a recurrent layer's input, which may be packed.
  - rule: steps_and_batch(Tensor input, bool? batch_first, Tensor? batch_sizes) -> int[]
    is: >-
      batch_sizes ? concat_dims({batch_sizes->size(0)}, {input.size(0) / batch_sizes->size(0)})
      : batch_first.value_or(false) ? concat_dims({input.size(1)}, {input.size(0)}) : slice_dims(input, 0, 2)
