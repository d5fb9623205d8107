all_version: [v2.7, v2.10, v2.11]
official:
  # It is wrong for integers, whose result is a float. The installed torch_npu has that right.
  - func: sqrt(Tensor self) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: self, dtype: self}
      exec: aclnnForksSqrt, self, out

  # By hand. The installed torch_npu does not resize `out`, and this does.
  - func: gelu.out(Tensor self, *, str approximate='none', Tensor(a!) out) -> Tensor(a!)
    op_api: all_version

custom:
  # By hand, with a helper of op_plugin/utils and a Meta function.
  - func: npu_row_sums(Tensor self) -> Tensor
    op_api: all_version
    reference: self.sum(-1)
    samples:
      - self: float32[4, 5, 6]

  # Generated, with the same helper.
  - func: npu_row_means(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      means:
        size: one_per_row(x)
        dtype: x
      exec: aclnnRowMeans, x, means
    reference: x.mean(-1)
    samples:
      - x: float32[3, 4]

  # It calls one op's function, and another op through the dispatcher.
  - func: npu_twice_the_sums(Tensor x) -> Tensor
    op_api: all_version

  - func: npu_plain(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi: {out: {size: x, dtype: x}, exec: aclnnPlain}

  # The installed torch_npu has an op of this name, which is no doubling and keeps the dtype.
  # Its `acl_op` function is defined nowhere, and is not the one that a 910B takes.
  - func: npu_fast_gelu(Tensor self) -> Tensor
    acl_op: all_version
    op_api: all_version

  - func: npu_pack(Tensor x, int dst_type=290) -> Tensor
    op_api: all_version

  - func: npu_bounds.out(Tensor x, *, Tensor(a!) low, Tensor(b!) high) -> (Tensor(a!), Tensor(b!))
    op_api: all_version

  - func: npu_old_softsign(Tensor x) -> Tensor
    acl_op: all_version

  - func: npu_square(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: x}
      source: kernels/square.asc
      blocks: 8
      launch: square, x, y, x.numel()
    reference: x * x
    samples:
      - x: float32[3, 100]

  - func: npu_hidden(Tensor x, bool asks) -> Tensor
    op_api: all_version

  # It has none of opgen's keys, so only its host build guards it.
  - func: npu_add_into(Tensor term, Tensor(a!) total) -> ()
    op_api: all_version
    gen_opapi:
      new_params: {alpha: at::Scalar(1)}
      exec: aclnnInplaceAdd, total, term, alpha

  # Nor has this one.
  - func: npu_stacked(Tensor[] parts, int k) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params: {dim: k * 2}
      y: {size: 'c10::SmallVector<int64_t, SIZE>{2, parts[1].size(0)}', dtype: at::kFloat}
      exec: aclnnStack, parts, dim, y

  # It returns x + bias, and adds x to the total.
  - func: npu_tally(Tensor x, Tensor(a!) total, Tensor? bias=None) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {copy_of: x}
      exec:
        - when: bias.has_value()
          call: [total.add_(x), y.add_(*bias)]
        - call: total.add_(x)

  # It passes no bias, in the way that torch_npu's formulas do.
  - func: npu_tally_alone(Tensor x, Tensor(a!) total) -> Tensor
    op_api: all_version

  - func: npu_misspelt(Tensor x) -> Tensor
    op_api: all_version

  - func: npu_unlinked(Tensor x) -> Tensor
    op_api: all_version

  - func: npu_unwanted(Tensor x) -> Tensor
    op_api: all_version
