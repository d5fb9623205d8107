backward:
  - name: linear_relu(Tensor x, Tensor weight, Tensor bias) -> Tensor
    x, weight, bias: linear_relu_backward(grad, result, x, weight)
    version: all_version
