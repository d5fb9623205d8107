# A package for several chips, with tensor lists, strings and a caller's buffer.
all_version: [v2.7, v2.8, v2.9, v2.10, v2.11, v2.12, v2.13, v2.14]

custom:
  # A kernel of CANN's, which every chip has.
  - func: stack_experts(Tensor[] experts) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Stacks the outputs of the experts along a new first dimension.
    checks:
      - that: experts.size() > 0
        else: there has to be an expert
    gen_opapi:
      stacked:
        size: insert_dim(experts[0].sizes(), 0, experts.size())
        dtype: experts[0]
      exec: aclnnStack, experts, 0, stacked
    reference: torch.stack(experts)
    samples:
      - experts: ['float16[4, 8]', 'float16[4, 8]', 'float16[4, 8]']

  - func: combine_experts(Tensor[] experts, str reduction, Tensor! out) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Combines the outputs of two experts in out, and returns it.
      args:
        reduction: '"sum" or "max".'
    checks:
      - that: experts.size() == 2
        else: there have to be two experts
      - that: experts[0].sizes() == out.sizes() && experts[1].sizes() == out.sizes()
        else: the experts and out need the same shape
    gen_kernel:
      new_params:
        combination:
          lookup: reduction
          table: {sum: 0, max: 1}
      out: {size: out, dtype: out}
      source: kernels/combine.asc
      blocks: std::min<int64_t>((out.numel() + 4095) / 4096, 24)
      launch: combine, experts[0], experts[1], out, out.numel(), combination
    reference: 'out.copy_(experts[0] + experts[1] if reduction == "sum" else torch.maximum(*experts))'
    samples:
      - experts: ['float32[3, 5000]', 'float32[3, 5000]']
        reduction: sum
        out: float32[3, 5000]
      - experts: ['float32[7]', 'float32[7]']
        reduction: max
        out: float32[7]

  # Only the A3 wheel has this kernel. On an A2 the op raises an error that says so.
  - func: route(Tensor logits, float temperature=1.0) -> Tensor
    op_api: all_version
    exposed: all_version
    soc: [ascend910_93]
    doc:
      summary: The softmax of each row of logits, which have to be small enough not to overflow.
    checks:
      - that: logits.dim() == 2
        else: logits has to be a matrix
    gen_kernel:
      weights: {size: logits, dtype: logits}
      source: kernels/route.asc
      blocks: std::min<int64_t>(logits.size(0), 24)
      workspace: logits.numel() * 4
      tiling:
        rows: logits.size(0)
        columns: logits.size(1)
        scale: 1 / temperature
      launch: route, logits, weights, workspace, tiling
    reference: (logits.float() / temperature).softmax(-1).half()
    samples:
      - logits: float16[30, 12]
        temperature: 0.5
      - logits: float16[2, 2500]
        temperature: 0.125
