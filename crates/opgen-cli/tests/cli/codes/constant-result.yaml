all_version: [v2.10]
custom:
  - func: npu_unit(Tensor x) -> (Tensor, Tensor)
    op_api: all_version
#> derivatives.yaml
backward:
  - name: npu_unit(Tensor x) -> (Tensor, Tensor)
    x: (grad - result0 * (grad * result0).sum()) / result1
    version: all_version
