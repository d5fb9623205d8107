all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, int gain=1.5) -> Tensor
    op_api: all_version
