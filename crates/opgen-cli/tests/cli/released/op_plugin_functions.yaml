all_version: [v2.7, v2.8]
custom:
  - func: npu_twice(Tensor x) -> Tensor
    op_api: all_version
    exposed: all_version
    gen_operator:
      type: Twice
      language: aicpu
      supports: {x: [float], y: [float]}
      y: {size: x, dtype: x}
    samples:
      - {x: 'float32[2]'}
