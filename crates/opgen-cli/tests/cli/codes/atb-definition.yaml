all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
#> atb_ops.yaml
functions:
  - cpp_name: at_npu::native::atb::mix
    impl_name: atb::mix
#> ../ops/atb/Blend.cpp
namespace atb {
void blend(int count) {}
}
