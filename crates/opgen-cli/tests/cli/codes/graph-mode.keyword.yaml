all_version: [v2.7]
custom:
  - func: twice(Tensor(a!) self, *, float lambda=1.0) -> ()
    acl_op: all_version
    gen_operator:
      type: Twice
      language: tik
      supports: {self: float32}
