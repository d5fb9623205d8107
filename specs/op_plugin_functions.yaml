# A small project that shows each feature. Its output is committed in ../generated.
all_version: [v2.6, v2.7, v2.8, v2.9, v2.10]

official:
  # One description serves the out op, the functional op and the in-place op.
  - func: sigmoid.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      out:
        size: self
        dtype: 'isIntegralType(self.scalar_type(), true) ? at::kFloat : self.scalar_type()'
        name: self
      exec: aclnnSigmoid

  - func: sigmoid(Tensor self) -> Tensor
    op_api: all_version
    gen_opapi:
      structured_inherit: sigmoid.out

  - func: sigmoid_(Tensor(a!) self) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      structured_inherit: sigmoid.out

  # Either operand may be a CPU scalar.
  - func: rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
    op_api: all_version
    gen_opapi:
      cpu_scalar_h2d: [self]
      cpu_scalar_op:
        - param: other
          exec: aclnnRsubs
      difference:
        size: broadcast_ops_npu_output_size(self, other)
        dtype: at::native::result_type(self, other)
      exec: aclnnRsub

custom:
  - func: npu_add_custom(Tensor x, Tensor y, *, Scalar alpha=1) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Adds alpha * y to x.
      args:
        x: The first addend.
        y: The second addend. It has the dtype of x, and a shape that broadcasts with it.
        alpha: The factor by which y is scaled.
      returns: x + alpha * y, in the broadcast shape.
      example: |
        >>> x, y = torch.ones(2, 3).npu(), torch.ones(3).npu()
        >>> torch_npu.npu_add_custom(x, y, alpha=0.5).cpu()
        tensor([[1.5000, 1.5000, 1.5000],
                [1.5000, 1.5000, 1.5000]])
    checks:
      - that: x.scalar_type() == y.scalar_type()
        else: x and y need the same dtype
        code: TYPE
    gen_opapi:
      out:
        size: broadcast_ops_npu_output_size(x, y)
        dtype: x
      exec: aclnnAdd, x, y, alpha, out
    reference: x + alpha * y
    samples:
      - x: float16[8, 2048]
        y: float16[8, 2048]
      - x: float32[3, 1]
        y: float32[2, 1, 4]
        alpha: 0.5

  # The body is in csrc/. Everything else, the Meta function too, is generated.
  - func: npu_add_custom_backward(Tensor grad, *, Scalar alpha=1) -> (Tensor, Tensor)
    op_api: all_version
    exposed: all_version
    doc:
      summary: The gradients of npu_add_custom, before they are summed to the shapes of its inputs.
      returns: grad, and alpha * grad.
    meta:
      grad_x: {size: grad, dtype: grad}
      grad_y: {size: grad, dtype: grad}
    reference: grad, alpha * grad
    samples:
      - grad: float32[3, 4]
        alpha: 2

  - func: npu_add_custom_(Tensor(a!) self, Tensor y, *, Scalar alpha=1) -> Tensor(a!)
    op_api: all_version
    exposed: [v2.7, newest]
    doc:
      summary: Adds alpha * y to self, in place.
    checks:
      - that: self.sizes().equals(broadcast_ops_npu_output_size(self, y))
        else: y has to broadcast to the shape of self
    gen_opapi:
      exec: aclnnInplaceAdd
    reference: self + alpha * y
    samples:
      - self: float32[3, 4]
        y: float32[4]

  - func: npu_scale.out(Tensor x, Scalar factor, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      out: {size: x, dtype: x}
      exec: aclnnMuls

  - func: npu_scale(Tensor x, Scalar factor) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Multiplies x by a number.
    gen_opapi:
      structured_inherit: npu_scale.out
    reference: x * factor
    samples:
      - x: float32[5]
        factor: 3

  # Named results, a shape of any rank, and literals in `exec`.
  - func: npu_top_last(Tensor scores, int k) -> (Tensor values, Tensor indices)
    op_api: [v2.7, newest]
    exposed: [v2.7, newest]
    doc:
      summary: The k largest scores along the last dimension, largest first, and where they stand.
    checks:
      - that: scores.dim() > 0
      - that: 0 <= k && k <= scores.size(-1)
        else: k has to lie between 0 and the size of the last dimension
    gen_opapi:
      new_params:
        shape: replace_dim(scores, -1, k)
      values: {size: shape, dtype: scores}
      indices: {size: shape, dtype: at::kLong}
      exec: aclnnTopk, scores, k, -1, true, true, values, indices
    reference: tuple(scores.topk(k))
    samples:
      - scores: float32[2, 3, 7]
        k: 2

  # A rule from rules.yaml, and outputs that exist only on request.
  - func: npu_layer_norm_last(Tensor x, Tensor? weight=None, Tensor? bias=None, *, float eps=1e-05, bool with_statistics=False) -> (Tensor y, Tensor mean, Tensor rstd)
    op_api: all_version
    exposed: all_version
    doc:
      summary: Normalizes x over its last dimension.
      returns: The result, and its mean and reciprocal standard deviation, or None for each of those.
    gen_opapi:
      contiguous: [x, weight, bias]
      y: {size: x, dtype: x}
      mean:
        when: with_statistics
        size: one_per_row(x)
        dtype: x
      rstd:
        when: with_statistics
        size: one_per_row(x)
        dtype: x
      exec: aclnnLayerNorm, x, {x.size(-1)}, weight, bias, eps, y, mean, rstd
    reference: |
      y, mean, rstd = torch.native_layer_norm(x, x.shape[-1:], weight, bias, eps)
      return (y, mean, rstd) if with_statistics else (y, None, None)
    samples:
      - x: float32[4, 6]
      - x: float32[4, 6]
        weight: float32[6]
        with_statistics: true

  # A string that the kernel takes as a number.
  - func: npu_squared_error(Tensor x, Tensor target, str reduction='mean') -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: The squared difference of x and target.
      args:
        reduction: '"none", "mean" or "sum".'
    gen_opapi:
      new_params:
        mode:
          lookup: reduction
          table: {none: 0, mean: 1, sum: 2}
      loss:
        size: 'mode == 0 ? broadcast_ops_npu_output_size(x, target) : {}'
        dtype: x
      exec: aclnnMseLoss, x, target, mode, loss
    reference: F.mse_loss(x, target, reduction=reduction)
    samples:
      - x: float32[2, 3]
        target: float32[2, 3]
        reduction: none

  # An output that the kernel adds to, and so has to start at zero.
  - func: npu_count_values(Tensor values, int bins) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: How often each integer below bins occurs in values, all of which have to be below it.
    gen_opapi:
      counts:
        size: '{bins}'
        dtype: at::kLong
        fill: 0
      exec: aclnnBincount, values, at::Tensor(), bins, counts
    reference: torch.bincount(values, minlength=bins)
    samples:
      - values: int64[20] in 0..5
        bins: 6

  # An Ascend C kernel of the fork's own, launched directly.
  - func: npu_squared_relu(Tensor x) -> Tensor
    op_api: all_version
    exposed: all_version
    soc: [ascend910b, ascend910_93]
    doc:
      summary: The square of relu(x).
    gen_kernel:
      y: {size: x, dtype: x}
      source: kernels/squared_relu.asc
      blocks: std::min<int64_t>((x.numel() + 2047) / 2048, 40)
      launch:
        float16: squared_relu<half>, x, y, x.numel()
        float32: squared_relu<float>, x, y, x.numel()
    reference: x.relu().square()
    samples:
      - x: float16[8, 2048]
      - x: float32[3, 1001]

  # A quantized op: an integer names the dtype, and chooses between two kernels.
  - func: npu_row_quant(Tensor x, Tensor? smooth=None, *, int dst_type=1) -> (Tensor y, Tensor scale)
    op_api: all_version
    exposed: all_version
    doc:
      summary: Quantizes each row of x with a scale of its own.
      args:
        dst_type: torch.int8, a float8 dtype, or torch_npu.hifloat8.
    checks:
      - that: x.dim() >= 2
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
      y: {size: x, dtype: npu_preparation::convert_to_scalar_type(code)}
      scale: {size: 'drop_dim(x, -1)', dtype: at::kFloat}
      exec:
        - when: code == ACL_INT8
          call: aclnnDynamicQuant, x, smooth, y, scale
        - call: aclnnDynamicQuantV2, x, smooth, nullptr, int64_t(code), TensorWrapper{y, code}, scale, nullptr
    reference: |
      assert dst_type == 1, "the reference computes only int8"
      smoothed = x.float() if smooth is None else x.float() * smooth
      scale = smoothed.abs().amax(-1) / 127
      return (smoothed / scale.unsqueeze(-1)).round().to(torch.int8), scale
    samples:
      - x: float16[4, 32]
