all_version: [v2.10]
custom:
  - func: npu_halve_(Tensor(a!) x) -> Tensor(a!)
    op_api: all_version
  - func: npu_double_(Tensor(a!) self) -> Tensor(a!)
    op_api: all_version
  - func: npu_clear_(Tensor(a!)[] self) -> ()
    op_api: all_version
