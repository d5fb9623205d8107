all_version: [v2.7]
custom:
  - func: twice(Tensor x) -> Tensor
    acl_op: all_version
    gen_operator:
      type: Twice
      language: tik
      y: {size: x, dtype: x}
      supports:
        x: [float16, float32, int32]
        y: [float16, float32]
