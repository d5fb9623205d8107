all_version: [v2.7]
custom:
  - func: npu_gain(Tensor x, DimVector shape) -> Tensor
    op_api: all_version
