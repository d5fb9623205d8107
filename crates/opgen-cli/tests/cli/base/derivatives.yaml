all_version: [v2.1, v2.6, v2.7, v2.8, v2.10]
backward:
  - name: npu_blend(Tensor image, Tensor? mask=None, *, float weight=0.5) -> Tensor
    output_differentiability: [true]
    image: npu_blend_backward(grad, weight)
    mask: non_differentiable
    version: [v2.6, newest]
