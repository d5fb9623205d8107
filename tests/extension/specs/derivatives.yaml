backward:
  - name: sound(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    x: grad
    y: -grad * alpha
    version: all_version

  - name: wrong_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    x: grad
    y: -grad
    version: all_version

  - name: half_a_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    x: grad
    version: all_version

  - name: square(Tensor x) -> Tensor
    x: sound(grad * x, grad * x, -1)
    version: all_version

  - name: exponential(Tensor x) -> Tensor
    x: grad * result
    version: all_version

  - name: total(Tensor x, int[] dims, ScalarType dtype=float) -> Tensor
    x: grad.expand_symint(x.sym_sizes()).to(x.scalar_type())
    version: all_version

  - name: faulty_formula(Tensor x, int parts, int[] factors) -> Tensor
    x: grad * (x.size(0) / parts) * factors[1] * std::min(1.0 / (parts - 1), 3.0)
    version: all_version

  - name: idle_backward(Tensor x) -> Tensor
    x: idle_aclnn(grad)
    version: all_version

  - name: multiply_into_(Tensor factor, Tensor(a!) x) -> Tensor(a!)
    factor: grad * x
    x: grad * factor
    version: all_version

  - name: both_signs(Tensor x, float? scale=None) -> (Tensor, Tensor)
    x: (grads[0] - grads[1]) * scale.value_or(1)
    version: all_version

  - name: product(Tensor a, Tensor b) -> Tensor
    a: (grad * b).reshape_symint(a.sym_sizes())
    b: grad * a
    version: all_version

  - name: stepped(Tensor x, Tensor(a!) state) -> Tensor
    x: grad + grad_state * state
    state: grad_state * x - grad
    version: all_version

  - name: stepped_in_secret(Tensor x, Tensor(a!) state) -> Tensor
    x: grad
    state: -grad
    version: all_version

  - name: stepped_with_buffer(Tensor x, Tensor(a!) state) -> Tensor
    output_differentiability: [true, false]
    x: grad
    state: non_differentiable
    version: all_version

  - name: weighed_by_buffer(Tensor x, Tensor(a!) state) -> Tensor
    output_differentiability: [true, false]
    x: grad * state
    state: non_differentiable
    version: all_version

  - name: scale_(Tensor(a!) x, Tensor factor) -> ()
    x: grad * factor
    factor: grad * x
    version: all_version

  - name: overwrite_(Tensor(a!) x, Tensor source) -> Tensor(a!)
    x: non_differentiable
    source: grad
    version: all_version

  - name: square_into_(Tensor(a!) x, Tensor source) -> ()
    x: non_differentiable
    source: 2 * grad * source
    version: all_version

  - name: wave(Tensor x) -> (Tensor y, Tensor slope)
    x: grad * slope
    version: all_version

  - name: faint(Tensor x, Scalar by, int over=0, int under=1) -> Tensor
    x: grad * (over / under)
    version: all_version

  - name: viewed(Tensor(a) x) -> Tensor(a)
    x: grad.transpose(0, -1)
    version: all_version

  - name: handed_back(Tensor x, Tensor constant) -> (Tensor, Tensor, Tensor)
    x: grads[0] * 2 + grads[1] * 3
    constant: non_differentiable
    version: all_version

  - name: >-
      optionals(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, Tensor f, Tensor g, Tensor h, Tensor i,
      Tensor? w=None, int[]? dims=None, str? mode=None) -> Tensor
    a: boost(grad, w)
    b: 'w.has_value() ? grad * w.value() : grad'
    c: 'w.defined() ? grad * w * w.dim() : grad'
    d: grad * *w
    e: 'w ? grad * w->sym_sizes()[0] : grad'
    f: grad * w.value_or(grad * 7)
    g: 'boost(grad, w == c10::nullopt ? grad : at::Tensor())'
    h: 'dims.has_value() ? grad * dims->back() : grad * dims.value_or(at::IntArrayRef{9})[0]'
    i: 'mode.has_value() && *mode == "twice" ? grad * 2 : grad'
    w: non_differentiable
    version: all_version

  - name: quotients(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int parts) -> Tensor
    a: grad * (7 * grad.size(0) / parts)
    b: grad * (7 * b.sym_size(0) % parts)
    c: grad * (std::lround(7.0) / parts)
    d: grad * (1.0 / parts)
    e: grad / parts
    version: all_version

  - name: items(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int[] dims, int k) -> Tensor
    a: grad * dims[k]
    b: grad * b.sym_sizes()[k]
    c: grad * dims[dims.size() - 1]
    d: grad * dims[dims[k] / 4]
    e: grad * grad.split(1)[k]
    version: all_version

  - name: limits(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int[] dims, int k) -> Tensor
    a: grad * (k * k)
    b: grad * (b.sym_size(0) + k)
    c: grad * -k
    d: grad * dims.front()
    e: grad * dims.back()
    version: all_version

  - name: looped(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int[] dims, int k, int? by=None) -> Tensor
    a: 'grad * [&] { int64_t n{dims.front() * 2}; for (int64_t i = k - 1; i < 1; ++i) n *= dims[1]; return n; }()'
    b: 'grad * [&] { int64_t n = k, steps[] = {2, 3}; at::Tensor all = grad.unsqueeze(0); ++n; return all[0] * steps[1] * (n / *by); }()'
    c: grad * std::abs(k)
    d: grad * c10::multiply_integers(dims)
    e: grad * c10::sum_integers(dims.begin(), dims.end())
    version: all_version

  - name: listed(Tensor a, Tensor[]? others=None) -> Tensor
    a: 'others.has_value() ? grad * (2.0 + others->size()) : grad'
    others: non_differentiable
    version: all_version

  - name: weigh_by(Tensor x, Tensor weights) -> (Tensor y, Tensor rows, Tensor copy)
    x: std::get<0>(weigh_by(grads[0] + grads[2].to(x.device()), weights)) - 100
    weights: non_differentiable
    version: all_version
