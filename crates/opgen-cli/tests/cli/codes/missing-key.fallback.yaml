all_version: [v2.7, v2.8]
custom:
  - func: npu_pack(Tensor x, int dst_type=291) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec:
        - when: c10_npu::GetSocVersion() < c10_npu::SocVersion::Ascend950
          return: acl_op
        - call: aclnnPack, x, dst_type, y
