all_version: [v2.7]
custom:
  - func: twice(Tensor x) -> Tensor
    acl_op: all_version
    gen_operator:
      type: Twice
      language: tik
      y: {size: x, dtype: x, fill: 0}
      supports: {x: float32, y: float32}
