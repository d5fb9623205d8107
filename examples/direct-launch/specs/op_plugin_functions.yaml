# Kernels that are launched directly. `opgen test examples/direct-launch/specs --host` runs them on the CPU.
all_version: [v2.7, v2.8, v2.9, v2.10, v2.11, v2.12, v2.13, v2.14]

custom:
  - func: ascendc_add(Tensor x, Tensor y) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Adds two tensors of one shape.
    checks:
      - that: x.sizes() == y.sizes()
        else: x and y need the same shape
    gen_kernel:
      z: {size: x, dtype: x}
      source: kernels/add.asc
      blocks: 8
      launch:
        float16: add_custom<half>, x, y, z, x.numel()
        float32: add_custom<float>, x, y, z, x.numel()
        int32: add_custom<int32_t>, x, y, z, x.numel()
    reference: x + y
    samples:
      - x: int32[8, 2048]
        y: int32[8, 2048]
      - x: float16[3, 7001]
        y: float16[3, 7001]
      - x: float32[1]
        y: float32[1]
      - x: float32[0, 4]
        y: float32[0, 4]

  - func: ascendc_trig(Tensor x, Tensor(a!) out_sin, Tensor(b!) out_cos) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Writes sin(x) and cos(x) into the other two arguments, and returns tan(x).
    checks:
      - that: x.scalar_type() == at::kFloat && out_sin.scalar_type() == at::kFloat && out_cos.scalar_type() == at::kFloat
        else: all three tensors have to be float32
      - that: out_sin.sizes() == x.sizes() && out_cos.sizes() == x.sizes()
        else: all three tensors need the same shape
    gen_kernel:
      out_tan: {size: x, dtype: x}
      source: kernels/trig_inplace.asc
      blocks: 8
      launch: trig_inplace_custom, x, out_sin, out_cos, out_tan, x.numel()
    reference: |
      out_sin.copy_(x.sin())
      out_cos.copy_(x.cos())
      return x.tan()
    samples:
      - x: float32[8, 2048] in -1..1
        out_sin: float32[8, 2048]
        out_cos: float32[8, 2048]
      - x: float32[5, 3] in -1..1
        out_sin: float32[5, 3]
        out_cos: float32[5, 3]
