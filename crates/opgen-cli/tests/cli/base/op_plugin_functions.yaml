all_version: [v2.1, v2.6, v2.7, v2.8, v2.10]
official:
  - func: hypot.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
    acl_op: all_version
    op_api: all_version
    gen_opapi:
      out:
        size: broadcast_ops_npu_output_size(self, other)
        dtype: self
        name: self, other
      cpu_scalar_op:
        - param: other
          exec: aclnnHypots
      integral_identity_tensor: self
      exec: aclnnHypot, self, other, out

  - func: hypot(Tensor self, Tensor other) -> Tensor
    acl_op: all_version
    op_api: all_version
    gen_opapi:
      structured_inherit: hypot.out

  - func: tile(Tensor self, SymInt[] dims) -> Tensor
    op_api: [v2.1, newest]

custom:
  - func: npu_blend(Tensor image, Tensor? mask=None, *, float weight=0.5) -> Tensor
    op_api: [v2.6, newest]
    exposed: [v2.7, newest]
    doc:
      summary: Blends an image.
      args:
        weight: How much to keep.
    checks:
      - that: image.dim() == 2
        else: image needs two dimensions
    gen_opapi:
      blended:
        size: image
        dtype: image
      contiguous: image
      exec: aclnnBlend, image, mask, weight, blended

  - func: npu_blend_backward(Tensor grad, float weight) -> Tensor
    op_api: [v2.6, newest]
    meta:
      grad_image: {size: grad, dtype: grad}

  - func: npu_peaks(Tensor signal, int count, str mode="max") -> (Tensor heights, Tensor places)
    op_api: v2.7, v2.8, v2.10
    gen_opapi:
      new_params:
        rows: signal.size(0)
        kind:
          lookup: mode
          table: {max: 0, min: 1}
      heights:
        size: '{rows, count}'
        dtype: signal
      places:
        size: halved(signal)
        dtype: at::kInt
      exec: aclnnPeaks, signal, count, kind, heights, places

symint:
  - func: tile(Tensor self, SymInt[] dims) -> Tensor
    op_api: [v2.6, newest]
