# A project in the layout of op-plugin's aclnn_extension example.
all_version: [v2.7, v2.10]
official:

custom:
  - func: npu_quick_gelu(Tensor self) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: self, dtype: self}
      exec: aclnnFastGelu
  - func: npu_quick_gelu_backward(Tensor grad, Tensor self) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: grad, dtype: grad}
      exec: aclnnFastGeluBackward
  - func: npu_opposite.plain(Tensor x) -> Tensor
    op_api: all_version

symint:
