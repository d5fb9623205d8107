target: extension
namespace: example_ops
allow:
  # `mul_` returns `self`, as the in-place ops of torch do, and so is for eager mode only.
  - returns-argument: mul_
