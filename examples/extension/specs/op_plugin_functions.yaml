# A package of its own. `opgen test examples/extension/specs --host` builds it, and runs it with no NPU.
all_version: [v2.7, v2.8, v2.9, v2.10, v2.11, v2.12, v2.13, v2.14]

custom:
  - func: add(Tensor x, Tensor y, *, Scalar alpha=1) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Adds alpha * y to x, with broadcasting.
    checks:
      - that: x.scalar_type() == y.scalar_type()
        else: x and y need the same dtype
    gen_opapi:
      out:
        size: broadcast_ops_npu_output_size(x, y)
        dtype: x
      exec: aclnnAdd, x, y, alpha, out
    bind:
      - {name: example_compat::scaled_add, define: true}
    reference: x + alpha * y
    samples:
      - x: float16[8, 2048]
        y: float16[8, 2048]
      - x: float32[3, 1]
        y: float32[2, 1, 4]
        alpha: 0.5
      - x: float32[0, 3]
        y: float32[3]

  - func: mul(Tensor x, Tensor y) -> Tensor
    op_api: all_version
    exposed: all_version
    gen_opapi:
      product:
        size: broadcast_ops_npu_output_size(x, y)
        dtype: at::result_type(x, y)
      exec: aclnnMul
    reference: x * y
    samples:
      - x: float32[4, 5]
        y: float32[5]

  - func: mul_(Tensor(a!) self, Tensor y) -> Tensor(a!)
    op_api: all_version
    exposed: all_version
    gen_opapi:
      exec: aclnnInplaceMul
    reference: self * y
    samples:
      - self: float32[4, 5]
        y: float32[5]

  # Its backward needs the size of `scores`, and none of its values.
  - func: top_last(Tensor scores, int k) -> (Tensor values, Tensor indices)
    op_api: all_version
    exposed: all_version
    gen_opapi:
      values: {size: 'replace_dim(scores, -1, k)', dtype: scores}
      indices: {size: 'replace_dim(scores, -1, k)', dtype: at::kLong}
      exec: aclnnTopk, scores, k, -1, true, true, values, indices
    reference: tuple(scores.topk(k))
    samples:
      - scores: float32[2, 3, 7]
        k: 2

  # The host runtime has no aclnnHardswish, so there the reference stands in for the kernel.
  - func: hardswish(Tensor x) -> Tensor
    op_api: all_version
    exposed: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnHardswish
    reference: F.hardswish(x)
    samples:
      - x: float32[6] in -4..4

  # The bodies of these three are in csrc/affine.cpp.
  - func: affine(Tensor x, Tensor weight, Tensor? bias=None) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Multiplies the last dimension of x by weight, and adds bias if there is one.
    checks:
      - that: x.dim() > 0 && weight.dim() == 1 && weight.size(0) == x.size(-1)
        else: weight needs one value for each position of the last dimension
    meta:
      y: {size: x, dtype: x}
    reference: x * weight if bias is None else x * weight + bias
    samples:
      - x: float32[3, 4]
        weight: float32[4]
      - x: float32[3, 4]
        weight: float32[4]
        bias: float32[4]

  - func: affine_backward(Tensor grad, Tensor x, Tensor weight, bool[3] wanted) -> (Tensor, Tensor, Tensor)
    op_api: all_version
    meta:
      grad_x: {when: 'wanted[0]', size: grad, dtype: grad}
      grad_weight: {when: 'wanted[1]', size: grad, dtype: grad}
      grad_bias: {when: 'wanted[2]', size: grad, dtype: grad}

  - func: sum_and_mean(Tensor[] terms) -> (Tensor total, Tensor mean)
    op_api: all_version
    exposed: all_version
    checks:
      - that: '!terms.empty()'
    meta:
      total: {size: 'terms[0]', dtype: 'terms[0]'}
      mean: {size: 'terms[0]', dtype: 'terms[0]'}
    reference: sum(terms), sum(terms) / len(terms)
    samples:
      - terms: ['float32[2, 3]', 'float32[2, 3]', 'float32[2, 3]']
