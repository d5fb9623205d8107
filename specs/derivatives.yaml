backward:
  # Autograd sums each gradient to the shape of its input, which undoes the broadcast.
  - name: npu_add_custom(Tensor x, Tensor y, *, Scalar alpha=1) -> Tensor
    x, y: npu_add_custom_backward(grad, alpha)
    version: all_version

  - name: npu_scale(Tensor x, Scalar factor) -> Tensor
    x: npu_scale(grad, factor)
    version: all_version
