all_version: [v2.7, v2.8]
custom:
  - func: npu_pack(Tensor x, int dst_type=291) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec:
        - when: x.numel() == 0
          return: x.size(0)
        - call: aclnnPack, x, dst_type, y
