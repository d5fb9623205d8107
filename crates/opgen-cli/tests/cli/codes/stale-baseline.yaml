all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x) -> Tensor
    op_api: all_version
#> opgen_baseline.txt
# Known warnings, which opgen leaves out. `opgen check --write-baseline` rewrites this file.

npu_gain unused-argument: `gain` is never used
