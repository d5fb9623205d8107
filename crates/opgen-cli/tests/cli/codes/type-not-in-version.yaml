all_version: [v2.7, v2.8, v2.9, v2.12, v2.13, v2.14]
custom:
  - func: npu_is_dense(Tensor x) -> SymBool
    op_api: all_version
  - func: npu_is_sparse(Tensor x) -> SymBool
    op_api: [v2.9, newest]
