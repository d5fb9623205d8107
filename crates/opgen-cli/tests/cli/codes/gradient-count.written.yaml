all_version: [v2.10]
custom:
  - func: step(Tensor x, Tensor(a!) state) -> Tensor
    op_api: all_version
    gen_opapi: {out: {size: x, dtype: x}, exec: aclnnStep}
#> opgen.yaml
target: extension
namespace: my_ops
#> derivatives.yaml
backward:
  - name: step(Tensor x, Tensor(a!) state) -> Tensor
    output_differentiability: [true, false]
    x: grad + grad_state
    version: all_version
