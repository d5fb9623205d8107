all_version: [v2.7]
custom:
  - func: npu_gain(Tensor x, Tensor grad_y) -> Tensor y
    op_api: all_version
#> derivatives.yaml
backward:
  - name: npu_gain(Tensor x, Tensor grad_y) -> Tensor y
    x: grad_y * 2
    version: all_version
