# 算子 🚀
all_version: [v2.7, v2.8, v2.10]

custom:
  - func: npu_scale(Tensor x, Tensor? bias=None, str mode="均值🚀", float factor=1.0) -> Tensor
    op_api: all_version
    checks:
      - {else: 维度不对 🚀, that: x.dim() > 1}
      - that: mode != "求和🚀" || x.size(0) > 0
    gen_opapi:
      new_params:
        rows: x.size(0)
      scaled: {size: one_per_row(x), dtype: x}
      exec: aclnnScale, x, bias, mode, factor, rows, scaled

  - func: npu_by_hand(Tensor x, int dim) -> Tensor
    acl_op: all_version
    op_api: all_version

  - func: npu_by_hand.list(Tensor x, int[] dims) -> Tensor
    op_api: all_version

  - func: npu_bodiless(Tensor x) -> Tensor
    op_api: all_version

  - func: npu_retired(Tensor x) -> Tensor
    op_api: v2.7
    gen_opapi:
      out: {size: x, dtype: x}
      exec: aclnnRetired

  - func: npu_twice(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: x}
      source: kernels/twice.asc
      blocks: 1
      launch: twice, x, y, x.numel()
