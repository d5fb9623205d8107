all_version: [v2.7, v2.8]
custom:
  - func: npu_gain_out(Tensor x) -> Tensor
    op_api: all_version
