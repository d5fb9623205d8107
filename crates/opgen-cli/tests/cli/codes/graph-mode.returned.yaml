all_version: [v2.7]
custom:
  - func: twice_(Tensor(a!) self) -> Tensor(a!)
    acl_op: all_version
    gen_operator:
      type: Twice
      language: tik
      supports: {self: float32}
