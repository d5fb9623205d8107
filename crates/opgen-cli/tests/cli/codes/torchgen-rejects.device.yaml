all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, Device device="npu:0") -> Tensor
    op_api: all_version
