official:
  - func: hypot(Tensor self, Tensor other) -> Tensor
    impl_ns: acl_op, op_api
custom:
  - func: npu_halve(Tensor x) -> Tensor
    impl_ns: op_api
    exposed: True
#> derivatives.yaml
- name: npu_halve(Tensor x) -> Tensor
  x: npu_halve(grad)
