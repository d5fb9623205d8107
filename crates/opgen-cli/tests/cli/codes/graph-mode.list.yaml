all_version: [v2.7]
custom:
  - func: twice(Tensor(a!)[] parts) -> ()
    acl_op: all_version
    gen_operator:
      type: Twice
      language: tik
      supports: {parts: float32}
