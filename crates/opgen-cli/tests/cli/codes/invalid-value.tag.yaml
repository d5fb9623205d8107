all_version: [v2.7, v2.8, v2.10]
custom:
  - func: npu_total(Tensor x) -> Tensor
    op_api: all_version
    tags: [pointwise, reduction]
