all_version: [v2.7, v2.8]
custom:
  - func: gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnGain
    samples:
      - x: float16(8, 2048)
#> opgen.yaml
target: extension
namespace: my_ops
