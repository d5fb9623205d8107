backward:
  - name: npu_by_hand(Tensor x, int dim) -> Tensor
    x: npu_twice(grad)
    version: all_version
