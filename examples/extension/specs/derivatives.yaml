# Autograd sums each gradient to the shape of its argument, which undoes any broadcast.
backward:
  - name: add(Tensor x, Tensor y, *, Scalar alpha=1) -> Tensor
    x: grad
    y: maybe_multiply(grad, alpha)
    version: all_version

  # `mul` here is this package's op, so the backward can be differentiated again.
  - name: mul(Tensor x, Tensor y) -> Tensor
    x: mul(grad, y)
    y: mul(grad, x)
    version: all_version

  - name: mul_(Tensor(a!) self, Tensor y) -> Tensor(a!)
    self: mul(grad, y)
    y: mul(grad, self)
    version: all_version

  - name: top_last(Tensor scores, int k) -> (Tensor values, Tensor indices)
    output_differentiability: [true, false]
    scores: grad.new_zeros_symint(scores.sym_sizes()).scatter(-1, indices, grad)
    version: all_version

  - name: affine(Tensor x, Tensor weight, Tensor? bias=None) -> Tensor
    x, weight, bias: affine_backward(grad, x, weight, grad_input_mask)
    version: all_version

  - name: sum_and_mean(Tensor[] terms) -> (Tensor total, Tensor mean)
    terms: std::vector<at::Tensor>(terms.size(), grads[0] + grads[1] / static_cast<double>(terms.size()))
    version: all_version
