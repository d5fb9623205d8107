all_version: [v2.7, v2.12, v2.13, v2.14]
custom:
  - func: npu_sum_over(Tensor x, Dimname[] dims) -> Tensor
    op_api: all_version
  - func: npu_max_over(Tensor x, Dimname dim) -> Tensor
    op_api: [v2.7, v2.12]
