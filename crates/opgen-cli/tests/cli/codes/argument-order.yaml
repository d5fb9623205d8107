all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(float gain=1.0, Tensor x) -> Tensor
    op_api: all_version
