all_version: [v2.7]
custom:
  - func: twice(Tensor(a!) x, Tensor mask) -> ()
    acl_op: all_version
    gen_operator:
      type: Twice
      language: tik
      supports: {x: float32}
      attributes: {mask: {}}
