all_version: [v2.7, v2.8]
custom:
  - func: npu_unlisted(Tensor x, SymInt count) -> Tensor
    op_api: all_version
  - func: npu_listed(Tensor x, SymInt count) -> Tensor
    op_api: all_version
symint:
  - func: npu_listed(Tensor x, SymInt count) -> Tensor
    op_api: all_version
