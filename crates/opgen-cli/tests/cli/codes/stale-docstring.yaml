all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
#> /codegen/templates/_op_plugin_docs.py
_add_torch_npu_docstr("npu_gian", "Multiplies by a gain.")
