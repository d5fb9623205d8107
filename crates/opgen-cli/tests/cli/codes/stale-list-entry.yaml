all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
#> /test/core_tests/torch_npu_OpApi_schema_all.json
{
  "func: npu_gain(Tensor x, float gain=2.0) -> Tensor": {"version": ["all_version"]}
}
