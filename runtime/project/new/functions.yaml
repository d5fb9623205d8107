# Each entry is a whole op. `opgen check specs` finds mistakes, and `opgen show specs` says what each op has.
all_version: @VERSIONS@

custom:
  # An op that calls one of CANN's aclnn kernels.
  - func: @PREFIX@scaled_add(Tensor x, Tensor y, *, Scalar alpha=1) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Adds alpha * y to x.
    checks:
      - that: x.scalar_type() == y.scalar_type()
        else: x and y need the same dtype
    gen_opapi:
      out:
        size: broadcast_ops_npu_output_size(x, y)
        dtype: x
      exec: aclnnAdd, x, y, alpha, out
    # `opgen test` calls the op with each sample, and compares it with the reference.
    reference: x + alpha * y
    samples:
      - x: float32[4, 3]
        y: float32[3]
        alpha: 2

  # An op that launches an Ascend C kernel of your own.
  - func: @PREFIX@square(Tensor x) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Multiplies each element by itself.
    gen_kernel:
      y: {size: x, dtype: x}
      source: kernels/square.asc
      blocks: 8
      launch: square, x, y, x.numel()
    reference: x * x
    samples:
      - x: float32[3, 1001]
