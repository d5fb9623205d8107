all_version: [v2.10]
custom:
  - func: npu_step(Tensor x, Tensor y, Tensor(a!) state) -> Tensor
    op_api: all_version
#> derivatives.yaml
backward:
  - name: npu_step(Tensor x, Tensor y, Tensor(a!) state) -> Tensor
    x: grad * state
    y: grad.expand_symint(state.sym_sizes())
    version: all_version
