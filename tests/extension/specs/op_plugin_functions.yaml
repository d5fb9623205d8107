# Ops that go wrong on purpose, and corners that the example has no use for.
all_version: [v2.7, v2.10]

custom:
  - func: sound(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    exposed: all_version
    autocast: promote
    doc: {summary: 'Says """so""" \n 算子"'}
    gen_opapi: &subtraction
      out:
        size: broadcast_ops_npu_output_size(x, y)
        dtype: x
      exec: aclnnSub, x, y, alpha, out
    bind:
      - {name: theirs::defined_by_us.v1, define: true}
      - {name: theirs::defined_by_them}
      - {name: hazard::by_value}
    reference: &difference x - alpha * y
    samples: &broadcasting
      - x: float32[1, 4]
        y: float32[3, 4]

  - func: swapped_exec(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi:
      <<: *subtraction
      exec: aclnnSub, y, x, alpha, out
    reference: *difference
    samples: *broadcasting

  - func: wrong_size(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi:
      <<: *subtraction
      out: {size: x, dtype: x}
    reference: *difference
    samples: *broadcasting

  - func: wrong_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi: *subtraction
    reference: *difference
    samples: *broadcasting

  - func: wrong_meta(Tensor x) -> Tensor
    op_api: all_version
    meta:
      y: {size: x, dtype: at::kHalf}
    samples:
      - x: float32[3]

  - func: no_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi: *subtraction

  - func: half_a_formula(Tensor x, Tensor y, Scalar alpha=2) -> Tensor
    op_api: all_version
    gen_opapi: *subtraction

  - func: square(Tensor x) -> Tensor
    op_api: all_version
    autocast: lower_precision_fp
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnMul, x, x, y

  # The tensor that it writes is not its first.
  - func: multiply_into_(Tensor factor, Tensor(a!) x) -> Tensor(a!)
    op_api: all_version
    autocast: lower_precision_fp
    gen_opapi:
      exec: aclnnInplaceMul, x, factor

  - func: both_signs(Tensor x, float? scale=None) -> (Tensor, Tensor)
    op_api: all_version
    meta:
      same: {size: x, dtype: x}
      negated: {size: x, dtype: x}

  - func: exponential(Tensor x) -> Tensor
    op_api: all_version
    autocast: fp32
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnExp

  - func: total(Tensor x, int[] dims, ScalarType dtype=float) -> Tensor
    op_api: all_version
    gen_opapi:
      sum:
        size: reduce_ops_npu_output_size(x, dims, true)
        dtype: dtype
      exec: aclnnReduceSum, x, dims, true, dtype, sum

  - func: double_(Tensor! x) -> ()
    op_api: all_version
    gen_opapi:
      exec: aclnnInplaceMuls, x, at::Scalar(2)

  - func: negate.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      out: {size: x, dtype: x}
      exec: aclnnNeg

  - func: negate(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      structured_inherit: negate.out

  - func: sevens(int n) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: '{n}', dtype: at::kFloat}
      exec: aclnnInplaceFillScalar, y, at::Scalar(7)
    samples:
      - n: 3

  - func: bundled(Tensor x, str mode) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnBundled

  - func: absent(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnSoftplus

  - func: shift(Tensor x, Tensor? y, Tensor(a!) out, Scalar by, int blocks=2, int beyond=0) -> ()
    op_api: all_version
    gen_kernel:
      source: kernels/shift.asc
      accept: shared_line
      blocks: blocks
      launch: shift, x, y, out, by, x.numel() + beyond

  - func: shifted(Tensor x, Tensor? y, int by, int blocks=2) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: x, dtype: x}
      source: kernels/shift.asc
      accept: shared_line
      blocks: blocks
      launch: shift, x, y, out, by, x.numel()

  - func: weigh(Tensor x, float[] weights, bool negate=False) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: at::kFloat}
      source: kernels/as_written.cpp
      defines: BIAS=100
      blocks: 2
      strided: x
      tiling_type: Plan
      tiling: {sign: negate, sizes: x.sizes(), strides: [x.stride(0), x.stride(1)], weights: weights}
      launch: {float32: weigh_float, float16: weigh_half}
      arguments: x, y, tiling

  - func: weigh_by(Tensor x, Tensor weights) -> (Tensor y, Tensor rows, Tensor copy)
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: x}
      rows: {size: '{1}', dtype: at::kLong, fill: x.size(0), device: at::kCPU}
      copy: {value: y, device: at::kCPU}
      source: kernels/as_written.cpp
      defines: BIAS=100
      blocks: 1
      tiling_type: Plan
      tiling: {sizes: x.sizes(), strides: [x.stride(0), x.stride(1)], weights: ToIntArrayRef(weights)}
      launch: {float32: 'weigh_float, x, y, tiling'}
    reference: (x * weights[:, None] + 100, torch.tensor([len(x)]), x * weights[:, None] + 100)
    samples: [{x: 'float32[3, 2]', weights: 'int32[3] in 1..9 on cpu'}]

  - func: resources(Tensor matrix) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: '{4}', dtype: at::kLong}
      source: kernels/as_written.cpp
      defines: BIAS=100
      blocks: vector_core_count()
      nz: matrix
      workspace: 8
      tiling: {sizes: '{cube_core_count(), ub_size()}', 'strides[1]': 7}
      launch: report, out, matrix, workspace, tiling

  - func: only_on_310p(Tensor x) -> Tensor
    op_api: all_version
    soc: ascend310p
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnNeg

  - func: first_column(Tensor[] xs) -> Tensor
    op_api: all_version
    gen_kernel:
      new_params: {x: 'xs[0]', step: x.stride(0), column: 'xs[0].strides()[1]'}
      out: {size: '{x.size(0) + 3}', dtype: x}
      source: kernels/strides.asc
      blocks: 1 + x.stride(1) / 2
      tiling: {row: step, column: column}
      launch: first_column, x, out, x.size(0), tiling, x.is_contiguous()

  - func: first_row(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: '{x.size(1) + 3}', dtype: x}
      source: kernels/strides.asc
      blocks: 1
      tiling: {row: x.t().stride(0), column: x.stride(0)}
      launch: first_column, x.t(), out, x.size(1), tiling, x.t().is_contiguous()

  - func: add_to_both(Tensor(a!) a, Tensor(b!) b) -> ()
    op_api: all_version
    gen_kernel: {source: kernels/strides.asc, blocks: 1, launch: 'add_to_both, a, b, a.numel()'}

  - func: add_twice_(Tensor(a!) a) -> ()
    op_api: all_version
    gen_kernel:
      new_params: {same: a}
      source: kernels/strides.asc
      blocks: 1
      launch: add_to_both, a, same, a.numel()

  - func: add_to_first(Tensor(a!) a, Tensor(b!) b, DeviceIndex length) -> ()
    op_api: all_version
    gen_kernel: {source: kernels/strides.asc, blocks: 1, launch: 'add_to_both, a, b, length'}

  - func: integers(Tensor x, bool flag, DeviceIndex index, Layout layout) -> ()
    op_api: all_version
    gen_opapi:
      new_params:
        chosen: 'flag ? -1 : 0'
        alias: chosen
        unknown: 'x.is_signed() ? -2 : 0'
        narrow: x.device().index() - 3
      exec: aclnnIntegers, chosen, alias, unknown, narrow, -flag * 4, x.is_signed() - 6, index, layout

  - func: with_workspace(Tensor x) -> ()
    op_api: all_version
    gen_opapi: {exec: aclnnWithWorkspace}

  - func: lists(Tensor x, float[] reals, bool[] flags, Tensor?[] maybe, Scalar[] scalars, Tensor[]? more, float[]? rest) -> ()
    op_api: all_version
    gen_opapi:
      contiguous: [maybe]
      exec: aclnnPresent, reals, flags, maybe, scalars, more, rest, reals.vec()

  - func: faulty(Tensor[] xs, Tensor x, int parts, int[] dims, int? limit, Tensor? like, float scale=1.0) -> Tensor
    op_api: all_version
    checks:
      - that: x.numel() % (parts - 1) >= 0
      - that: x.numel() * parts + parts >= 0
    gen_opapi:
      out:
        size: c10::SmallVector<int64_t, 8>{x.size(0) / parts, dims[1], dims.vec().at(2), int(*limit), like->dim(), int64_t(2 / scale)}
        dtype: x
      exec: aclnnInplaceFillScalar, out, at::Scalar(x.storage_offset() / (parts - 3) + x.strides()[dims.back()])

  - func: overflowing(Tensor x, int negated, int signed_, int[] factors, int[] terms) -> Tensor
    op_api: all_version
    checks:
      - that: -negated != 0 && std::abs(signed_) != 0 && x.size(1) * x.size(2) != 0
      - that: c10::multiply_integers(factors) != 0 && c10::sum_integers(terms) != 0
    gen_opapi:
      out: {size: '{1}', dtype: x}
      exec: aclnnInplaceZero, out

  - func: faulty_formula(Tensor x, int parts, int[] factors) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnNeg, x, y

  - func: summed(Tensor x) -> Tensor
    op_api: all_version
    autocast: fp32_append_dtype
    gen_opapi:
      new_params: {dims: get_dimlist_for_tensor(x)}
      sum: {size: '{}', dtype: x}
      exec: aclnnReduceSum, x, dims, false, x.scalar_type(), sum

  - func: summed.to(Tensor x, ScalarType? dtype=None) -> Tensor
    op_api: all_version
    autocast: fp32_set_opt_dtype
    gen_opapi:
      new_params: {dims: get_dimlist_for_tensor(x), chosen: dtype.value_or(x.scalar_type())}
      sum: {size: '{}', dtype: chosen}
      exec: aclnnReduceSum, x, dims, false, chosen, sum

  - func: weighted(Tensor weights, Tensor x) -> Tensor
    op_api: all_version
    device_check: NoCheck
    checks:
      - {that: weights.scalar_type() != at::kBool, code: TYPE}
    meta:
      y: {size: x, dtype: x}
    reference: x * weights.sum()
    samples:
      - {weights: 'int64[3] on cpu', x: 'float32[2, 3]'}

  - func: noise(Tensor x) -> Tensor
    op_api: all_version
    tags: pointwise
    gen_opapi:
      new_params: {random: opgen::philox(12)}
      y: {size: x, dtype: x}
      exec: aclnnInplaceUniform, y, 0.0, 1.0, random.seed, random.offset
    bind: {name: theirs::noise, define: true}
    samples: [{x: 'float32[8]'}]

  # Nothing in its text shows that it draws.
  - func: drawn_in_secret(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params: {drawn: '[&] { at::Tensor t = x.clone(); return at::_ops::uniform_::call(t, 0, 1, c10::nullopt); }()'}
      y: {size: x, dtype: x}
      exec: aclnnNeg, drawn, y
    samples: [{x: 'float32[8]'}]

  - func: shaken(Tensor x) -> Tensor
    op_api: all_version

  - func: left_early(Tensor x, int how) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec:
        - {when: how == 0, return: x.clone()}
        - {when: how == 1, return: x}
        - {when: how == 2, return: at::abs(x)}
        - call: aclnnAbs, x, y

  # Every result holds the values of x.
  - func: laid_out(Tensor x, int how) -> (Tensor plain, Tensor copy, Tensor turned, Tensor same, Tensor cast,
      Tensor joined, Tensor twin, Tensor[] rows)
    op_api: all_version
    gen_opapi:
      new_params: {flipped: 'x.transpose(0, -1)'}
      plain: {size: x, dtype: x}
      copy: {copy_of: x}
      total: {size: flipped, dtype: x, scratch: true}
      turned: {value: 'total.transpose(0, -1)'}
      same: {value: x}
      cast: {value: x.to(at::kHalf).to(at::kFloat)}
      joined: {value: 'at::cat(x.chunk(2, 0), 0)', when: how >= 0}
      twin: {value: plain.view(x.sizes())}
      rows: {value: copy.unbind(0)}
      exec:
        - when: how == 0
          return: std::make_tuple(x, x.contiguous(), x, x, x.clone(), x, x.alias(), x.unbind(0))
        - call:
            - plain.copy_(x)
            - total.copy_(flipped)

  - func: viewed(Tensor(a) x) -> Tensor(a)
    op_api: all_version
    gen_opapi:
      y: {value: 'x.transpose(0, -1)'}
      exec: [{call: []}]

  # Each kind of condition, and of arithmetic that depends on a sign.
  - func: conditioned(Tensor x, Tensor y, Tensor z) -> Tensor
    op_api: all_version
    checks:
      - {that: x.dim() == 2 && x.size(0) == y.size(0) && x.size(0) > 1, else: rows}
      - {that: is_short || !(x.size(0) % 2 != 0 && z.size(0) >= 3), else: odd}
      - {that: x.sizes() == z.sizes() || x.size(0) * 0.5 < 1.5, else: unlike}
      - {that: 'z.size(0) > 12 ? y.size(0) > 13 : y.size(0) != 8', else: chosen}
      - {that: 'differs(z, x.size(0) + 9)', else: ruled}
    gen_opapi:
      new_params: {is_short: x.size(0) < 4}
      out:
        size: '{(x.size(0) - 9) / 2 + 4, std::abs(y.size(0) - 5), static_cast<int64_t>(x.size(0) * 0.5 - 2.5) + 2}'
        dtype: x
      exec: aclnnInplaceFillScalar, out, at::Scalar(1)
    samples:
      - {x: 'float32[4, 3]', y: 'float32[4]', z: 'float32[4, 3]'}

  # x is square, so the size of its sum does not depend on `dims`.
  - func: summed_along(Tensor x, Tensor? dims, str sign="Plus", float scale=1.0) -> (Tensor y, Tensor rank,
      Tensor nothing, Tensor[] items)
    op_api: all_version
    device_check: NoCheck
    checks:
      - {that: std::isfinite(scale) && listed.size() == 1, code: VALUE}
    gen_opapi:
      new_params:
        listed: ToIntArrayRef(dims)
        factor: {lookup: tolower(sign), table: {plus: 1, minus: -1}}
      y: {size: '{x.size(0)}', dtype: x}
      rank: {size: '{}', dtype: at::kLong, fill: x.dim(), device: at::kCPU}
      nothing: {size: x, dtype: x, fill: 0, device: at::kCPU, when: x.dim() > 2, otherwise: empty}
      items: {value: y.unbind(0), device: at::kCPU}
      exec: aclnnReduceSum, x * (factor * scale), listed, false, x.scalar_type(), y

  # A result's device has to be the one that Meta gives, on every path.
  - func: placed(Tensor x, int way) -> (Tensor here, Tensor there)
    op_api: all_version
    gen_opapi:
      here: {size: x, dtype: x, fill: 0}
      there: {size: x, dtype: x, fill: 0, device: at::kCPU}
      exec:
        - {when: way == 0, return: 'std::make_tuple(x, x)'}
        - {return: 'std::make_tuple(x.cpu(), x)'}

  - func: turned(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y:
        size: '{is_transpose_last_two_dims(x) ? 2 : 1}'
        dtype: at::kFloat
        fill: op_plugin::utils::is_transpose_last_two_dims(x)
      exec: [{call: []}]

  - func: refusing.out(Tensor x, int code, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    checks:
      - {that: code != 1}
      - {that: code != 2, code: TYPE}
      - {that: code != 3, code: VALUE}
      - {that: code != 4, code: PTR}
      - {that: code != 5, code: INTERNAL}
      - {that: code != 6, code: MEMORY}
      - {that: code != 7, code: NOT_SUPPORT}
      - {that: code != 8, code: NOT_FOUND}
      - {that: code != 9, code: UNAVAIL}
      - {that: code != 10, code: SYSCALL}
      - {that: code != 11, code: TIMEOUT}
      - {that: code != 12, code: PERMISSION}
      - {that: code != 100, code: ACL}
      - {that: code != 200, code: HCCL}
      - {that: code != 300, code: GE}
    gen_opapi:
      out: {size: x, dtype: x}
      exec: aclnnNeg, x, out

  - func: refusing(Tensor x, int code) -> Tensor
    op_api: all_version
    gen_opapi: {structured_inherit: refusing.out}

  # From here on, ops for the generated tests to judge. Those that pass come after those that end badly.
  - func: idle_aclnn(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnWithWorkspace, y
    samples:
      - x: float32[2, 3]

  - func: cleared(Tensor x, int spared=0) -> Tensor
    op_api: all_version
    gen_kernel: &clearing
      out: {size: x, dtype: x}
      source: kernels/careless.asc
      blocks: 1
      launch: clear_bytes, out, (x.numel() - spared) * x.element_size()
    reference: torch.zeros_like(x)
    samples:
      - {x: 'float32[2, 3]', spared: 6}
      - {x: 'int64[2, 3]', spared: 1}
      - {x: 'bool[2, 3]', spared: 2}
      - {x: 'uint8[2, 3]', spared: 2}

  - func: cleared.out(Tensor x, int spared=0, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_kernel: *clearing
    reference: torch.zeros_like(x)
    samples:
      - {x: 'int32[2, 3]', spared: 1, out: 'int32[2, 3] in 0..1'}

  - func: accumulated(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: x, dtype: x}
      source: kernels/careless.asc
      blocks: 1
      launch: accumulate, x, out, x.numel()
    reference: x
    samples:
      - x: int32[4] in 1..9

  - func: idle_backward(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnMuls, x, at::Scalar(0), y
    reference: x * 0
    samples:
      - x: float32[2, 3]

  - func: keeps_strides(Tensor x) -> Tensor
    op_api: all_version
    meta:
      y: {size: x, dtype: x}
    samples:
      - x: float32[2, 3]

  - func: from_the_start(Tensor x) -> Tensor
    op_api: all_version
    reference: x
    samples:
      - x: float32[2, 3]

  - func: from_the_start.unjudged(Tensor x) -> Tensor
    op_api: all_version
    impl_name: from_the_start
    samples:
      - x: float32[2, 3]

  - func: overruns(Tensor x, int spared=-1) -> Tensor
    op_api: all_version
    gen_kernel: *clearing
    samples:
      - x: float32[4]

  - func: crashes(Tensor x, int how) -> Tensor
    op_api: all_version
    gen_kernel: &ending_badly
      out: {size: x, dtype: x}
      source: kernels/careless.asc
      blocks: 1
      launch: end_badly, out, how
    samples:
      - {x: 'float32[4]', how: 0}
      - {x: 'float32[4]', how: 1}

  - func: hangs(Tensor x, int how=2) -> Tensor
    op_api: all_version
    gen_kernel: *ending_badly
    samples:
      - x: float32[4]

  - func: copied(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      out: {size: x, dtype: x}
      source: kernels/careless.asc
      blocks: 1
      launch: copy_bytes, x, out, x.numel() * x.element_size()
    reference: x
    samples:
      - x: int4[2, 3]
      - x: int8[2, 3] in -1..1
      - x: float8_e4m3fn[2, 3]
      - x: float8_e5m2[2, 3]
      - x: float8_e8m0fnu[2, 3]
      - x: uint16[2, 3]
      - x: uint32[2, 3]
      - x: uint64[2, 3]

  - func: added_to_(Tensor(a!) out, Tensor x) -> ()
    op_api: all_version
    gen_kernel: {source: kernels/careless.asc, blocks: 1, launch: 'accumulate, x, out, x.numel()'}
    reference: out + x
    samples:
      - {out: 'int32[2, 3]', x: 'int32[2, 3]'}

  - func: as_sampled(Tensor x, Tensor repeated, Tensor factor) -> Tensor
    op_api: all_version
    meta:
      y: {size: x, dtype: x}
    reference: x * repeated[0] * factor
    samples:
      - x: float32[8, 4] strides [1, 8] requires_grad
        repeated: float32[8, 4] strides [0, 2]
        factor: int64[] in 1..9 on cpu

  - func: format_of(Tensor weight) -> Tensor
    op_api: all_version
    reference: torch.full([1], 30, dtype=weight.dtype)
    samples:
      - weight: float16[20, 40] nz requires_grad

  # The ways in which an op can treat its arguments and results, for autograd.
  - func: product(Tensor a, Tensor b) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: a, dtype: a}
      exec: aclnnMul

  - func: stepped(Tensor x, Tensor(a!) state) -> Tensor
    op_api: all_version
    gen_opapi: &stepping
      y: {size: x, dtype: x}
      exec:
        - call: ['aclnnSub, x, state, at::Scalar(1), y', 'aclnnInplaceMul, state, x']
    reference: (x - state, state * x)
    samples: [{x: 'float32[2, 3]', state: 'float32[2, 3]'}]

  - func: stepped_in_secret(Tensor x, Tensor(a!) state) -> Tensor
    op_api: all_version
    gen_opapi: *stepping
    reference: (x - state, state * x)
    samples: [{x: 'float32[2, 3]', state: 'float32[2, 3]'}]

  - func: stepped_with_buffer(Tensor x, Tensor(a!) state) -> Tensor
    op_api: all_version
    gen_opapi: *stepping

  - func: weighed_by_buffer(Tensor x, Tensor(a!) state) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec:
        - call: ['aclnnMul, x, state, y', 'aclnnInplaceMul, state, x']

  - func: scale_(Tensor(a!) x, Tensor factor) -> ()
    op_api: all_version
    gen_opapi:
      exec: aclnnInplaceMul
    reference: x * factor
    samples: [{x: 'float32[2, 3]', factor: 'float32[2, 3]'}]

  - func: overwrite_(Tensor(a!) x, Tensor source) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      exec: aclnnInplaceCopy

  - func: square_into_(Tensor(a!) x, Tensor source) -> ()
    op_api: all_version
    gen_opapi:
      exec: aclnnMul, source, source, x

  - func: wave(Tensor x) -> (Tensor y, Tensor slope)
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      slope: {size: x, dtype: x}
      exec:
        - call: ['aclnnSin, x, y', 'aclnnCos, x, slope']
    reference: (x.sin(), x.cos())
    samples: [{x: 'float32[3]'}]

  # Its formula is wrong, and its sample is too small to show that.
  - func: faint(Tensor x, Scalar by, int over=0, int under=1) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnMuls, x, by, y
    reference: x * by
    samples: [{x: 'float32[3]', by: 0.00001}]

  # Its kernel is wrong, and its sample gives only NaNs. The items of its size differ in type.
  - func: rooted(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: '{x.size(0) << 1 >> 1, 2}', dtype: x}
      exec: aclnnSqrt, x, y
    reference: x.log()
    samples: [{x: 'float32[3, 2] in -2..-1'}]

  - func: handed_back(Tensor x, Tensor constant) -> (Tensor, Tensor, Tensor)
    op_api: all_version

  - func: handed_back.bare(Tensor x) -> Tensor
    op_api: all_version

  - func: boost(Tensor x, Tensor? bias=None) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        factor: 'at::Scalar(bias.has_value() ? 5.0 : 2.0)'
      out: {size: x, dtype: x}
      exec: aclnnMuls, x, factor, out

  # These copy `a`. Each other tensor is there to have a formula.
  - func: >-
      optionals(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, Tensor f, Tensor g, Tensor h, Tensor i,
      Tensor? w=None, int[]? dims=None, str? mode=None) -> Tensor
    op_api: all_version
    gen_opapi: &copying_a
      new_params:
        one: at::Scalar(1.0)
      out: {size: a, dtype: a}
      exec: aclnnMuls, a, one, out

  - func: quotients(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int parts) -> Tensor
    op_api: all_version
    gen_opapi: *copying_a

  - func: items(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int[] dims, int k) -> Tensor
    op_api: all_version
    gen_opapi: *copying_a

  - func: limits(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int[] dims, int k) -> Tensor
    op_api: all_version
    gen_opapi: *copying_a

  - func: looped(Tensor a, Tensor b, Tensor c, Tensor d, Tensor e, int[] dims, int k, int? by=None) -> Tensor
    op_api: all_version
    gen_opapi: *copying_a

  - func: listed(Tensor a, Tensor[]? others=None) -> Tensor
    op_api: all_version
    gen_opapi: *copying_a
