# A formula for each argument's gradient, in C++.
backward:
  - name: @PREFIX@scaled_add(Tensor x, Tensor y, *, Scalar alpha=1) -> Tensor
    x: grad
    y: grad * alpha
    version: all_version

  - name: @PREFIX@square(Tensor x) -> Tensor
    x: grad * x * 2
    version: all_version
