all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x) -> Tensor
    op_api: all_version
#> opgen.yaml
allow:
  - unused-argument: [npu_gain]
