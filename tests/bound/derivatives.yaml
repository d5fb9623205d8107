
  - name: times_length(Tensor x, Tensor? lengths=None) -> Tensor
    x: times_length(grad, lengths)
    lengths: non_differentiable
    version: all_version
