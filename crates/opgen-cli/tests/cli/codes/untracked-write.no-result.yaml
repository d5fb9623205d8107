all_version: [v2.10]
custom:
  - func: npu_add_into(Tensor term, Tensor(a!) total) -> ()
    op_api: all_version
#> derivatives.yaml
backward:
  - name: npu_add_into(Tensor term, Tensor(a!) total) -> ()
    term: grad
    version: all_version
