# Ops that go wrong on purpose, and corners that the example has no use for.
all_version: [v2.7, v2.10]

custom:
  - func: sound(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    exposed: all_version
    doc: {summary: 'Says """so""" \n 算子"'}
    gen_opapi: &subtraction
      out:
        size: broadcast_ops_npu_output_size(x, y)
        dtype: x
      exec: aclnnSub, x, y, alpha, out
    bind:
      - {name: theirs::defined_by_us.v1, define: true}
      - {name: theirs::defined_by_them}
    reference: &difference x - alpha * y
    samples: &broadcasting
      - x: float32[1, 4]
        y: float32[3, 4]

  - func: swapped_exec(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi:
      <<: *subtraction
      exec: aclnnSub, y, x, alpha, out
    reference: *difference
    samples: *broadcasting

  - func: wrong_size(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi:
      <<: *subtraction
      out: {size: x, dtype: x}
    reference: *difference
    samples: *broadcasting

  - func: wrong_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi: *subtraction
    reference: *difference
    samples: *broadcasting

  - func: wrong_meta(Tensor x) -> Tensor
    op_api: all_version
    meta:
      y: {size: x, dtype: at::kHalf}
    samples:
      - x: float32[3]

  - func: no_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi: *subtraction

  - func: half_a_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi: *subtraction

  - func: square(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnMul, x, x, y

  - func: exponential(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnExp

  - func: total(Tensor x, int[] dims, ScalarType dtype=float) -> Tensor
    op_api: all_version
    gen_opapi:
      sum:
        size: reduce_ops_npu_output_size(x, dims, true)
        dtype: dtype
      exec: aclnnReduceSum, x, dims, true, dtype, sum

  - func: double_(Tensor! x) -> ()
    op_api: all_version
    gen_opapi:
      exec: aclnnInplaceMuls, x, at::Scalar(2)

  - func: negate.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      out: {size: x, dtype: x}
      exec: aclnnNeg

  - func: negate(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      structured_inherit: negate.out

  - func: sevens(int n) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: '{n}', dtype: at::kFloat}
      exec: aclnnInplaceFillScalar, y, at::Scalar(7)

  - func: bundled(Tensor x, str mode) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnBundled

  - func: absent(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnSoftplus

  - func: shift(Tensor x, Tensor? y, Tensor(a!) out, Scalar by, int blocks=2, int beyond=0) -> ()
    op_api: all_version
    gen_kernel:
      source: kernels/shift.asc
      blocks: blocks
      launch: shift, x, y, out, by, x.numel() + beyond

  - func: shifted(Tensor x, Tensor? y, int by, int blocks=2) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: x, dtype: x}
      source: kernels/shift.asc
      blocks: blocks
      launch: shift, x, y, out, by, x.numel()

  - func: only_on_310p(Tensor x) -> Tensor
    op_api: all_version
    soc: ascend310p
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnNeg
