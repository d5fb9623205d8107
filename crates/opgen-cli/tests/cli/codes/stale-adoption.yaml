#> npu_custom.yaml
all_version: [v2.10]
custom:
  - func: npu_flip(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi: {out: {size: x, dtype: x}, exec: aclnnNeg}
#> gen.sh
rm -rf "$ATEN" "$CDIR"/op_plugin/OpInterface*.cpp
