all_version: [v2.7]
custom:
  - func: npu_gain(Tensor x) -> Tensor
    op_api: all_version
    reference: |
      doubled = x * 2
        return doubled
