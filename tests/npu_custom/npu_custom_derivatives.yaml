all_version: [v2.7, v2.10]
backward:
  - name: npu_quick_gelu(Tensor self) -> Tensor
    self: npu_quick_gelu_backward(grad, self)
    version: all_version
