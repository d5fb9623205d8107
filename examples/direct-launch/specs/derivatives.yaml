backward:
  - name: ascendc_add(Tensor x, Tensor y) -> Tensor
    x: grad
    y: grad
    version: all_version
