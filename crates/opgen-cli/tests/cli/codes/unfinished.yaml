all_version: [v2.7]
custom:
  - func: twice(Tensor x) -> Tensor
    acl_op: all_version
    gen_operator:
      type: Twice
      language: tik
      y: {size: TODO, dtype: TODO}
      supports: {x: float16, y: float16}
