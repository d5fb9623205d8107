all_version: [v2.7, v2.10]
backward:
  - name: npu_half(Tensor x) -> Tensor
    version: all_version
    dispatch:
      Default: {x: grad * 2}
  - name: npu_clip(Tensor self) -> Tensor
    version: v2.7
    self: grad
