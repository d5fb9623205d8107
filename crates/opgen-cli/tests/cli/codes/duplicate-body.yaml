all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
    gen_opapi:
      out:
        size: x
        dtype: x
      exec: aclnnGain, x, gain, out
#> /op_plugin/ops/opapi/Gain.cpp
namespace op_api {
at::Tensor npu_gain(const at::Tensor& x, double gain) { return x * gain; }
}
