all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
#> derivatives.yaml
backward:
  - name: npu_gain(Tensor x, float gain=1.0) -> Tensor
    output_differentiability: [true, false]
    x: grad
    version: all_version
