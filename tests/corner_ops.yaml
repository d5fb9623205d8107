# Ops that tests/test_specs.py adds to those of specs/, for what a small real project has no use for.
  - func: pass_text(Tensor x, str mode, str? label=None) -> ()
    op_api: all_version
    gen_opapi:
      exec: aclnnRecord, mode, label, "a \"b\" \\ 算子", static_cast<float>(0.5), (int32_t)3, 3, 0.25, x.dim() - 1, nullptr

  - func: increment(Tensor(a!) x, Tensor(b!)[] xs, Tensor(c!)? maybe=None) -> ()
    op_api: all_version
    gen_opapi:
      contiguous: [x, xs, maybe]
      exec: aclnnIncrement

  - func: with_extras(Tensor x, Tensor? bias=None) -> (Tensor filled, Tensor? grad_bias, Tensor placeholder)
    op_api: all_version
    gen_opapi:
      placeholder: {when: bias.has_value(), otherwise: empty, size: '{2, x.size(0)}', dtype: at::kInt}
      work: {scratch: true, size: 'concat_dims(drop_dim(x, -1), {4})', dtype: at::kByte}
      grad_bias: {when: bias.has_value(), size: bias.value(), dtype: x, fill: 0}
      filled: {size: x, dtype: x, fill: -1.5}
      exec: aclnnRecord, work, filled, grad_bias, placeholder

  - func: no_tensor(int n) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: '{n, 2}', dtype: at::kFloat}
      exec: aclnnRecord

  - func: awkward(Tensor output_size_0, int lambda=2, *, int from=3, str text='a"b\\c%d') -> Tensor
    op_api: all_version
    exposed: all_version
    doc:
      summary: 'Quotes " '' """ and """", a backslash \n\, */ ${x} {{ x }} %s 算子"'
    checks:
      - that: lambda < from
        else: 'a "quote", a \, */ ${x} %s ??/ 算子'
    gen_opapi:
      out: {size: '{lambda, from}', dtype: output_size_0}
      exec: aclnnRecord, text, out

  - func: checked_by_wrapper(Tensor x, int[] size, int a=1, *, int b) -> Tensor
    acl_op: all_version
    op_api: all_version
    sparse: all_version
    dvm: all_version
    checks:
      - that: x.sizes() == at::IntArrayRef{a, b} || broadcast_ops_npu_output_size(x.sizes(), size).size() > 1

  - func: pass_locals(Tensor x, bool flag, str mode, str? label, int[] dims) -> ()
    op_api: all_version
    gen_opapi:
      new_params:
        dim: 'flag ? -1 : 0'
        unknown: 'x.is_signed() ? -2 : 0'
        narrow: static_cast<int32_t>(dim)
        word: mode
        maybe_word: label
        sizes: dims.vec()
        pair: '{x, x}'
        kind: x.dtype()
      exec: aclnnRecord, dim, unknown, narrow, word, maybe_word, sizes, pair, kind

  - func: pass_lists(Tensor x, bool[] flags, Tensor?[] maybe, Tensor[]? more, MemoryFormat format) -> ()
    op_api: all_version
    gen_opapi:
      exec: aclnnRecord

  - func: increment_aliases(Tensor(a!) x, Tensor(b!) y) -> Tensor
    op_api: all_version
    gen_opapi:
      contiguous: [x, y]
      new_params: {same: x, step: x.stride(0)}
      out: {size: '{step}', dtype: x, fill: 0}
      exec: aclnnIncrement, same, y, step, x.is_contiguous(), concat_dims({step}, {y.stride(1)})

  - func: shard(Tensor x, int parts, int[] dims) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: 'c10::DimVector{x.size(0) / parts, x.size(0) % x.size(1), dims[1], dims.back()}', dtype: x, fill: 0}
      exec: aclnnRecord, out

  - func: takes_symbols(Tensor x, SymInt n, SymInt[] size, SymInt? limit) -> (Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      new_params: {same: size}
      a: {size: size, dtype: x}
      b: {size: '{n, size[0] / n, limit.value_or(2)}', dtype: x}
      exec: aclnnRecord, n, n - 1, same, a, b

symint:
  - func: takes_symbols(Tensor x, SymInt n, SymInt[] size, SymInt? limit) -> (Tensor, Tensor)
    op_api: all_version
