# Ops for tests/test_trace.py. Several are wrong on purpose.
all_version: [v2.7, v2.8, v2.9, v2.10]

custom:
  - func: every_kind(Tensor x, Tensor? bias, Tensor[] more, int[] dims, Scalar alpha, int count, float ratio, bool flag, str mode) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: x, dtype: at::kFloat}
      exec: aclnnNobodyHasThis, x, bias, more, dims, alpha, count, ratio, flag, mode, out
    samples:
      - x: float16[2, 3] strides [1, 2]
        bias: null
        more: ['float8_e4m3fn[4]', 'int8[16, 32] nz']
        dims: [1, -2]
        alpha: 2.5
        count: -7
        ratio: 0.125
        flag: true
        mode: 逐行

  - func: doubled(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: x, dtype: x}
      source: kernels/doubled.asc
      blocks: 2
      launch: double_all, x, out, x.numel()
    samples:
      - x: float32[5]

  - func: misbehave(Tensor x, str how) -> Tensor
    op_api: all_version
    meta:
      out: {size: x, dtype: x}
    samples:
      - {x: 'float32[2, 3]', how: raise}
      - {x: 'float32[2, 3]', how: crash}
      - {x: 'float32[2, 3]', how: hang}
      - {x: 'float32[2, 3]', how: size}
      - {x: 'float32[2, 3]', how: dtype}
      - {x: 'float32[2, 3]', how: stride}
      - {x: 'float32[2, 3]', how: absent}
      - {x: 'float32[2, 3]', how: fine}

  - func: strict_meta(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: '{x.size(0) / 2}', dtype: x}
      exec: aclnnHalve, x, out
    meta:
      out: {size: 'divide_dim(x, 0, 2)'}
    samples:
      - x: float32[5]

  - func: unsampled(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: x, dtype: x}
      exec: aclnnNeg, x, out

  # As the installed op of this name.
  - func: npu_gelu_mul(Tensor input, *, str approximate="none") -> Tensor
    op_api: all_version
    gen_opapi:
      out:
        size: '{input.size(0), input.size(1) / 2}'
        dtype: input
      exec: aclnnGeluMul, input, approximate, out
    samples:
      - {input: 'float16[4, 8]', approximate: tanh}

  # The installed op passes `dim` as it is.
  - func: npu_swiglu(Tensor input, int dim=-1) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        counted: dim + input.dim()
      out:
        size: '{input.size(0), input.size(1) / 2}'
        dtype: input
      exec: aclnnSwiGlu, input, counted, out
    samples:
      - input: float16[4, 8]
