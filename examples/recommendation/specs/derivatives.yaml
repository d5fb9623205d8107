backward:
  - name: jagged_to_dense(Tensor values, Tensor offsets, SymInt max_length, float padding=0.0) -> Tensor
    values: dense_to_jagged(grad, offsets, values.sym_size(0))
    offsets: non_differentiable
    version: all_version

  - name: dense_to_jagged(Tensor dense, Tensor offsets, SymInt rows) -> Tensor
    dense: jagged_to_dense(grad, offsets, dense.sym_size(1), 0.0)
    offsets: non_differentiable
    version: all_version
