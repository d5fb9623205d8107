# For test_review.py: the keys that the examples lack, where an edit needs more than a made-up value.
# One edit adds an `x` to a word, so some names here and in the sources have such a twin.
all_version: [v2.7, v2.10]
official:
  - func: neg(Tensor self) -> Tensor
    op_api: all_version
    acl_op: all_version
    structured_delegate: neg.out
  - func: neg.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    structured: true
  - func: abs(Tensor self) -> Tensor
    op_api: all_version
quant:
  - func: abs(Tensor self) -> Tensor
    op_api: all_version
autograd:
  - func: abs(Tensor self) -> Tensor
    op_api: all_version
custom:
  - func: npu_pack(Tensor x, Tensor state, Tensor[] parts, str mode="a", str modex="a", int k=1) -> (Tensor y, Tensor next, Tensor z, Tensor[] rest, Tensor more)
    op_api: all_version
    gen_opapi:
      new_params:
        kind: {lookup: mode, table: {a: 0}, default: 1}
      y: {size: x, dtype: x, format: ACL_FORMAT_ND, fill: 0}
      next: {copy_of: state}
      z: {value: y.clone()}
      rest: {for: part in parts, size: part, dtype: part}
      more: {size: x, dtype: x, when: k > 0, otherwise: empty}
      spare: {size: x, dtype: x, scratch: true}
      exec: aclnnPack, x, parts, kind, y, next, rest, more, spare
  - func: npu_gain(Tensor x, Tensor other, int k=1) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec:
        - when: k == 0
          return: x * 2
        - checks: [{that: k > 1}]
          call: aclnnGain, x, other, k, y
  - func: npu_half(Tensor x) -> Tensor
    op_api: all_version
    meta:
      new_params: {rows: x.size(0)}
      y: {size: '{rows}', dtype: x}
  - func: npu_shift(Tensor x, Tensor other, Tensor otherx) -> Tensor
    op_api: all_version
    gen_kernel:
      source: kernels/shift.asc
      new_params: {count: x.numel() / 2}
      y: {size: x, dtype: x}
      blocks: 1
      workspace: 64
      tiling_type: Shift
      tiling: {count: count}
      launch: {float16: shift, float32: shift}
      dtype_of: other
      arguments: x, y, other, workspace, tiling
      includes: kernels/headers
  - func: npu_packed(Tensor x, float scale) -> Tensor
    op_api: all_version
    gen_operator:
      type: Packed
      language: aicpu
      framework: tensorflow
      y: {size: x, dtype: x}
      supports:
        x: {dtype: float16, format: ND, name: input}
        y: {dtype: float32, format: NCHW}
      attributes:
        scale: {name: factor, default: 2.0}
  - func: npu_squared(Tensor x) -> Tensor
    op_api: all_version
    gen_operator:
      type: Squared
      source: kernels/squared
      shared_sources: kernels/common/blocks.cpp
      tiling: Tile
      includes: kernels/headers
      y: {size: x, dtype: x}
      supports: {x: float16, y: float16}
  - func: npu_clip.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi: {out: {size: self, dtype: self}, exec: aclnnClip}
  - func: npu_clipx.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi: {out: {size: self, dtype: self}, exec: aclnnClamp}
  - func: npu_clip(Tensor self) -> Tensor
    op_api: all_version
    gen_opapi: {structured_inherit: npu_clip.out}
