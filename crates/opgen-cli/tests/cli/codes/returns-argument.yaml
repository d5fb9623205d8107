all_version: [v2.7, v2.8]
custom:
  - func: gain_(Tensor(a!) self, float gain=1.0) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      exec: aclnnInplaceGain
#> opgen.yaml
target: extension
namespace: my_ops
