
  # test_releases.py adds these to the README's first project. cases.py defines the ops that they are bound to.
  - func: times_length(Tensor x, Tensor? lengths=None) -> Tensor
    op_api: all_version
    device_check: NoCheck
    gen_opapi:
      new_params: {factor: 'lengths.has_value() ? lengths->numel() + 2 : 2'}
      product: {size: x, dtype: x}
      exec: aclnnMuls, x, at::Scalar(factor), product
    bind: [name: owner::bare, name: owner::differentiable, name: owner::composite]

  - func: negated(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      opposite: {size: x, dtype: x}
      exec: aclnnNeg, x, opposite
    bind: [name: owner::bare_negated, name: owner::differentiable_negated]

  - func: multiply(Tensor(a!) state, Tensor factor) -> ()
    op_api: all_version
    gen_opapi:
      exec: aclnnInplaceMul, state, factor
    bind: {name: owner::multiply}
