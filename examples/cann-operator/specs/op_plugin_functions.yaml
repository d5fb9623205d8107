# CANN operators of our own. Each entry is the prototype, the OpDef, the inference and the PyTorch op.
all_version: [v2.7, v2.8, v2.9, v2.10, v2.11, v2.12, v2.13, v2.14]

custom:
  - func: gated_halves(Tensor x, Tensor? bias=None, float scale=1.0) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: Multiplies the two halves of the last dimension, scales the product, and adds bias.
    checks:
      - that: x.dim() > 0 && x.size(-1) % 2 == 0
        else: the last dimension of x has to be even
      - that: '!bias.has_value() || (bias->dim() == 1 && bias->size(0) == width)'
        else: bias needs one item for each column of the result
    gen_operator:
      type: GatedHalves
      framework: tensorflow
      new_params:
        width: x.size(-1) / 2
      y:
        size: replace_dim(x, -1, width)
        dtype: x
      supports:
        x: [float16, float32]
        bias: [float16, float32]
        y: [float16, float32]
    reference: |
      first, second = x.chunk(2, -1)
      return first * second * scale + (0 if bias is None else bias)
    samples:
      - x: float16[5, 3, 74]
      - x: float32[2, 4200]
        bias: float32[2100]
        scale: 0.5

  # `total` is an input and an output, which aclnn takes once.
  - func: accumulate(Tensor(a!) total, Tensor[] terms, float[] weights) -> ()
    op_api: all_version
    exposed: all_version
    doc:
      summary: Adds each term, times its weight, to total.
    gen_operator:
      type: Accumulate
      supports:
        total: float32
        terms: float32
    reference: total + sum(weight * term for weight, term in zip(weights, terms))
    samples:
      - total: float32[3, 1001]
        terms: ['float32[3, 1001]', 'float32[3, 1001]']
        weights: [0.5, -2.0]

  # This one's folder has an OpDef of its own, and `check` holds the entry to it.
  - func: column_sums(Tensor x, float scale=1.0) -> Tensor
    op_api: all_version
    checks:
      - that: x.dim() == 2
        else: x has to be a matrix
    gen_operator:
      type: ColumnSums
      sums: {size: '{x.size(1)}', dtype: at::kFloat}
      supports:
        x: [float16, float32]
        sums: float32
    reference: x.float().sum(0) * scale
    samples:
      - x: float16[70, 5]
        scale: 0.5

  # A cube core multiplies, and its vector cores apply the ReLU to each tile before it is stored.
  - func: linear_relu(Tensor x, Tensor weight, Tensor bias) -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: A linear layer and its ReLU, in one kernel.
    checks:
      - that: x.dim() == 2 && weight.dim() == 2 && x.size(1) == weight.size(1) && x.size(1) > 0
        else: x and weight have to be matrices with the same number of columns, and at least one
      - that: bias.dim() == 1 && bias.size(0) == weight.size(0) && bias.size(0) % 8 == 0
        else: bias needs one item for each row of weight, and a multiple of 8
    gen_operator:
      type: LinearRelu
      y: {size: '{x.size(0), weight.size(0)}', dtype: x}
      supports: {x: float32, weight: float32, bias: float32, y: float32}
    reference: torch.relu(x @ weight.T + bias)
    samples:
      - {x: 'float32[70, 19]', weight: 'float32[136, 19]', bias: 'float32[136]'}

  - func: linear_relu_backward(Tensor grad, Tensor y, Tensor x, Tensor weight) -> (Tensor grad_x, Tensor grad_weight, Tensor grad_bias)
    op_api: all_version
    gen_operator:
      type: LinearReluBackward
      grad_x: {size: x, dtype: x}
      grad_weight: {size: weight, dtype: x, fill: 0}
      grad_bias: {size: '{weight.size(0)}', dtype: x, fill: 0}
      supports:
        {grad: float32, y: float32, x: float32, weight: float32, grad_x: float32, grad_weight: float32, grad_bias: float32}
    checks:
      - that: x.dim() == 2 && weight.dim() == 2 && x.size(1) == weight.size(1)
        else: x and weight have to be matrices with the same number of columns
      - that: y.dim() == 2 && y.size(0) == x.size(0) && y.size(1) == weight.size(0) && grad.sizes() == y.sizes()
        else: grad and y need the shape of linear_relu's result
    reference: |
      passed = grad * (y > 0)
      return passed @ weight, passed.T @ x, passed.sum(0)
    samples:
      - {grad: 'float32[70, 24]', y: 'float32[70, 24]', x: 'float32[70, 19]', weight: 'float32[24, 19]'}
