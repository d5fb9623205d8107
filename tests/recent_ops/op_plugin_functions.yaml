# Ops that torch_npu has hand-written adapters for, each as one entry. test_recent_ops.py compares the two.
all_version: [v2.7, v2.8, v2.9, v2.10]

custom:
  # Quantization.

  - func: npu_rms_norm_quant_v2(Tensor x, Tensor gamma, Tensor scale, *, Tensor? offset=None, Tensor? beta=None,
      float epsilon=1e-06, bool div_mode=True, int? dst_dtype=None) -> (Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      new_params:
        is_int4: dst_dtype.value_or(0) == static_cast<int64_t>(at::kQUInt4x2)
        code: 'is_int4 ? ACL_INT32 : c10_npu::GetAclDataType(dst_dtype.value_or(c10_npu::DType::INT8))'
      y:
        size: 'divide_dim(x, -1, is_int4 ? 8 : 1)'
        dtype: npu_preparation::convert_to_scalar_type(code)
        # torch_npu's own adapter fails on this path, so no call compares it.
        format: 'is_int4 && is_nz_format(x) ? ACL_FORMAT_FRACTAL_NZ : ACL_FORMAT_ND'
      rstd: {size: 'replace_dim(x, -1, 1)', dtype: at::kFloat, when: x.requires_grad(), otherwise: empty}
      exec: aclnnRmsNormQuantV3, x, gamma, scale, offset, beta, epsilon, div_mode, x.requires_grad(),
        TensorWrapper{y, code}, rstd

  - func: npu_rms_norm_dynamic_mx_quant(Tensor x, Tensor gamma, *, Tensor? beta=None, float epsilon=1e-06,
      int scale_alg=0, str round_mode="rint", int dst_type=296) -> (Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x.dim() >= 1 && x.dim() <= 7
      - that: check_aclnn_kernel_available("aclnnRmsNormDynamicMxQuant")
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
      y: {size: 'packed_size(x, code)', dtype: packed_dtype(code)}
      scale: {size: 'mx_scale_size(x, -1)', dtype: at::kByte}
      rstd: {size: 'rms_norm_npu_output_size(x, gamma)[1]', dtype: at::kFloat, when: x.requires_grad(), otherwise: empty}
      exec: aclnnRmsNormDynamicMxQuant, x, gamma, beta, epsilon, scale_alg, round_mode, code, x.requires_grad(),
        TensorWrapper{y, code}, TensorWrapper{scale, ACL_FLOAT8_E8M0}, rstd

  - func: npu_add_rms_norm_dynamic_mx_quant(Tensor x1, Tensor x2, Tensor gamma, *, Tensor? beta=None,
      float epsilon=1e-06, int scale_alg=0, str round_mode="rint", int dst_type=296) -> (Tensor, Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x1.dim() >= 1 && x1.dim() <= 7
      - that: x1.sizes() == x2.sizes() && x1.requires_grad() == x2.requires_grad()
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
        training: x1.requires_grad()
      y: {size: 'packed_size(x1, code)', dtype: packed_dtype(code)}
      sum: {size: x1, dtype: x1}
      scale: {size: 'mx_scale_size(x1, -1)', dtype: at::kByte}
      rstd: {size: 'rms_norm_npu_output_size(x1, gamma)[1]', dtype: at::kFloat, when: training, otherwise: empty}
      exec: aclnnAddRmsNormDynamicMxQuant, x1, x2, gamma, beta, epsilon, scale_alg, round_mode, code, training,
        TensorWrapper{y, code}, sum, TensorWrapper{scale, ACL_FLOAT8_E8M0}, rstd

  - func: npu_swiglu_mx_quant(Tensor x, *, Tensor? group_index=None, int activate_dim=-1, bool activate_left=False,
      int swiglu_mode=0, float clamp_limit=7.0, float glu_alpha=1.702, float glu_bias=1.0, int group_mode=0,
      int axis=-1, int dst_type=296, str round_mode="rint", int scale_alg=0, float max_dtype_value=0) -> (Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x.dim() > 1 && (swiglu_mode == 0 || swiglu_mode == 1)
      - that: std::isfinite(clamp_limit) && clamp_limit > 0.0
      - that: std::isfinite(glu_alpha) && std::isfinite(glu_bias)
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
        gated: replace_dim(x, activate_dim, x.size(activate_dim) / 2)
        dim: 'axis < 0 ? axis + x.dim() : axis'
        pairs: 'group_index && dim != x.dim() - 1 ? gated[dim] / 64 + group_index->size(0) : CeilDiv(gated[dim], 64)'
      y: {size: 'packed_size(gated, code)', dtype: packed_dtype(code)}
      scale: {size: 'concat_dims(replace_dim(gated, dim, pairs), {2})', dtype: at::kByte}
      exec: 'aclnnSwigluMxQuant, x, group_index, activate_dim < 0 ? activate_dim + x.dim() : activate_dim, activate_left,
        swiglu_mode, clamp_limit, glu_alpha, glu_bias, group_mode, axis, code, round_mode, scale_alg, max_dtype_value,
        TensorWrapper{y, code}, TensorWrapper{scale, ACL_FLOAT8_E8M0}'

  - func: npu_swiglu_mx_quant_with_dual_axis(Tensor x, *, Tensor? group_index=None, bool activate_left=True,
      str round_mode="rint", int scale_alg=1, int dst_type=24, float dst_type_max=0) -> (Tensor, Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x.dim() >= 2
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
        gated: divide_dim(x, -1, 2)
      y1: {size: 'packed_size(gated, code)', dtype: packed_dtype(code)}
      scale1: {size: 'mx_scale_size(gated, -1)', dtype: at::kByte}
      y2: {size: 'packed_size(gated, code)', dtype: packed_dtype(code)}
      scale2: {size: 'row_scale_size(gated, group_index)', dtype: at::kByte}
      exec: aclnnSwigluMxQuantWithDualAxis, x, group_index, activate_left, round_mode, scale_alg, code, dst_type_max,
        TensorWrapper{y1, code}, TensorWrapper{scale1, ACL_FLOAT8_E8M0},
        TensorWrapper{y2, code}, TensorWrapper{scale2, ACL_FLOAT8_E8M0}

  - func: _npu_swiglu_backward_mx_quant_with_dual_axis(Tensor x, Tensor y_grad, *, Tensor? group_index=None,
      bool activate_left=True, str round_mode="rint", int scale_alg=1, int dst_type=24,
      float dst_type_max=0) -> (Tensor, Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x.dim() >= 2 && x.size(-1) > 0 && x.size(-1) % 64 == 0
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
      y1: {size: 'packed_size(x, code)', dtype: packed_dtype(code)}
      scale1: {size: 'mx_scale_size(x, -1)', dtype: at::kByte}
      y2: {size: 'packed_size(x, code)', dtype: packed_dtype(code)}
      scale2: {size: 'row_scale_size(x, group_index)', dtype: at::kByte}
      exec: aclnnSwigluBackwardMxQuantWithDualAxis, x, y_grad, group_index, activate_left, round_mode, scale_alg, code,
        dst_type_max, TensorWrapper{y1, code}, TensorWrapper{scale1, ACL_FLOAT8_E8M0},
        TensorWrapper{y2, code}, TensorWrapper{scale2, ACL_FLOAT8_E8M0}

  - func: npu_swiglu_group_quant_backward(Tensor grad_y, Tensor x, *, Tensor? weight=None, Tensor? y_origin=None,
      Tensor? group_index=None, float clamp_limit=0.0) -> (Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x.size(-1) % 2 == 0
    gen_opapi:
      grad_x: {size: x, dtype: x}
      grad_weight:
        size: '*weight'
        dtype: 'weight ? weight->scalar_type() : at::kFloat'
        when: weight
        otherwise: empty
      exec: aclnnSwigluGroupQuantGrad

  - func: npu_dynamic_dual_level_mx_quant(Tensor input, *, Tensor? smooth_scale=None, str round_mode="rint") -> (Tensor,
      Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      y: {size: 'packed_size(input, ACL_FLOAT4_E2M1)', dtype: at::kByte}
      coarse: {size: 'replace_dim(input, -1, CeilDiv(input.size(-1), 512))', dtype: at::kFloat}
      fine: {size: 'mx_scale_size(input, -1)', dtype: at::kByte}
      exec: aclnnDynamicDualLevelMxQuant, input, smooth_scale, round_mode, 512, 32, TensorWrapper{y, ACL_FLOAT4_E2M1},
        coarse, TensorWrapper{fine, ACL_FLOAT8_E8M0}

  - func: npu_rotate_quant(Tensor x, Tensor rotation, *, Tensor? alpha=None, int? dst_dtype=None, int? axis=-1,
      str? round_mode="rint", int? scale_alg=0, float? dst_type_max=0.0, bool? transpose_y=False) -> (Tensor, Tensor)
    op_api: all_version
    checks:
      - that: '!transpose_y.value_or(false)'
      - that: dim >= -x.dim() && dim < x.dim()
    gen_opapi:
      new_params:
        dim: axis.value_or(-1)
        is_int4: dst_dtype.value_or(0) == static_cast<int64_t>(at::kQUInt4x2)
        code: 'is_int4 ? ACL_INT32 : c10_npu::GetAclDataType(dst_dtype.value_or(c10_npu::DType::INT8))'
        is_mx: code == ACL_FLOAT4_E2M1 || code == ACL_FLOAT8_E5M2 || code == ACL_FLOAT8_E4M3FN
        scale_code: 'is_mx ? ACL_FLOAT8_E8M0 : ACL_FLOAT'
      y: {size: 'packed_size(x, is_int4 ? ACL_INT4 : code)', dtype: packed_dtype(code)}
      scale:
        size: 'is_mx ? mx_scale_size(x, dim) : slice_dims(x, 0, 1)'
        dtype: npu_preparation::convert_to_scalar_type(scale_code)
      exec: aclnnRotateQuant, x, rotation, alpha, dim, round_mode.value_or("rint"), scale_alg.value_or(0),
        dst_type_max.value_or(0.0), false, TensorWrapper{y, code}, TensorWrapper{scale, scale_code}

  # Quantized products.

  - func: npu_quant_matmul_gelu(Tensor x1, Tensor x2, Tensor x1_scale, Tensor x2_scale, *, Tensor? bias=None,
      str? approximate='gelu_erf') -> Tensor
    op_api: all_version
    checks:
      - that: x1.scalar_type() == x2.scalar_type()
      - that: x1.scalar_type() == at::kChar || x1.scalar_type() == at::kInt || x1.scalar_type() == at::kQUInt4x2
      - that: activation == "gelu_erf" || activation == "gelu_tanh"
    gen_opapi:
      new_params:
        activation: approximate.value_or("gelu_erf")
        batch: infer_size(slice_dims(x1, 0, -2), slice_dims(x2, 0, -2))
        columns: 'x2.size(-1) * (x1.size(-1) * 8 == x2.size(-2) ? 8 : 1)'
        is_bf16: x2_scale.scalar_type() == at::kBFloat16 || (bias && bias->scalar_type() == at::kBFloat16)
        none: at::Tensor()
      y: {size: 'concat_dims(batch, {x1.size(-2), columns})', dtype: 'is_bf16 ? at::kBFloat16 : at::kHalf'}
      exec:
        - when: get_npu_format(x2) == ACL_FORMAT_FRACTAL_NZ || get_npu_format(x2) == ACL_FORMAT_FRACTAL_NZ_C0_4
          call: aclnnFusedQuantMatmulWeightNz, x1, x2, x1_scale, x2_scale, none, none, none, none, bias, none,
            activation, 0, y
        - call: aclnnFusedQuantMatmul, x1, x2, x1_scale, x2_scale, none, none, none, none, bias, none, activation, 0, y

  - func: npu_add_quant_matmul(Tensor self, Tensor x1, Tensor x2, Tensor x2_scale, *, Tensor? x1_scale=None,
      int[]? group_sizes=None, int? x1_dtype=None, int? x2_dtype=None, int? x1_scale_dtype=None,
      int? x2_scale_dtype=None) -> Tensor
    op_api: all_version
    gen_opapi:
      sum: {copy_of: self}
      exec: aclnnQuantBatchMatmulInplaceAdd, make_wrapper(x1, x1_dtype), make_wrapper(x2, x2_dtype),
        make_wrapper(x1_scale, x1_scale_dtype), make_wrapper(x2_scale, x2_scale_dtype), sum, false, false,
        check_and_get_group_size(group_sizes.value_or(at::IntArrayRef{}))

  - func: npu_add_quant_matmul_(Tensor(a!) self, Tensor x1, Tensor x2, Tensor x2_scale, *, Tensor? x1_scale=None,
      int[]? group_sizes=None, int? x1_dtype=None, int? x2_dtype=None, int? x1_scale_dtype=None,
      int? x2_scale_dtype=None) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      exec: aclnnQuantBatchMatmulInplaceAdd, make_wrapper(x1, x1_dtype), make_wrapper(x2, x2_dtype),
        make_wrapper(x1_scale, x1_scale_dtype), make_wrapper(x2_scale, x2_scale_dtype), self, false, false,
        check_and_get_group_size(group_sizes.value_or(at::IntArrayRef{}))

  - func: npu_transpose_quant_batchmatmul(Tensor x1, Tensor x2, int dtype, *, Tensor? bias=None, Tensor? x1_scale=None,
      Tensor? x2_scale=None, int[]? group_sizes=None, int[]? perm_x1=None, int[]? perm_x2=None, int[]? perm_y=None,
      int? batch_split_factor=1, int? x1_dtype=None, int? x2_dtype=None) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        p1: perm_x1.value_or({1, 0, 2})
        p2: perm_x2.value_or({0, 1, 2})
        py: perm_y.value_or({1, 0, 2})
        parts: batch_split_factor.value_or(1)
        full: '{x1.size(p1[1]), x1.size(p1[0]), x2.size(p2[2])}'
        code: c10_npu::GetAclDataType(dtype)
        groups: check_and_get_group_size(group_sizes.value_or(at::IntArrayRef{}))
      y:
        size: 'parts > 1 ? concat_dims({parts}, {full[0], full[1] * full[2] / parts}) : full'
        dtype: npu_preparation::convert_to_scalar_type(code)
      exec:
        - when: is_nz_format(x2) && !is_nz_format(x1)
          call: aclnnTransposeQuantBatchMatMulWeightNz, make_wrapper(x1, x1_dtype), make_wrapper(x2, x2_dtype), bias,
            x1_scale, x2_scale, code, groups, p1, p2, py, parts, TensorWrapper{y, code}
        - call: aclnnTransposeQuantBatchMatMul, make_wrapper(x1, x1_dtype), make_wrapper(x2, x2_dtype), bias,
            x1_scale, x2_scale, code, groups, p1, p2, py, parts, TensorWrapper{y, code}

  - func: npu_matmul_compress_dequant(Tensor x1, Tensor x2, Tensor compress_index, Tensor bias, Tensor scale, *,
      Tensor? offsetW=None, int? offsetX=None) -> Tensor
    op_api: all_version
    checks:
      - that: '!offsetW && offsetX.value_or(0) == 0'
        else: offsets are not supported
      - that: x1.dim() == 2 && scale.dim() == 2 && bias.dim() == 2
    gen_opapi:
      y: {size: '{x1.size(0), bias.size(1)}', dtype: at::kHalf}
      exec: aclnnMatmulCompressDequant, x1, x2, compress_index, bias, scale, offsetW, int(0),
        {8, 8, x1.size(1), scale.size(1), 1}, y

  # Products that communicate.

  - func: npu_matmul_all_to_all(Tensor x1, Tensor x2, str hcom, int world_size, Tensor? bias=None,
      int[]? all2all_axes=None, str? comm_mode=None) -> Tensor
    op_api: all_version
    checks:
      - that: x1.dim() == 2 && x2.dim() == 2
      - that: world_size == 2 || world_size == 4 || world_size == 8 || world_size == 16
    gen_opapi:
      y: {size: 'divide_dim({x1.size(0) * world_size, x2.size(1)}, 1, world_size)', dtype: x1}
      exec:
        - when: comm_mode
          checks:
            - that: check_aclnn_kernel_available("aclnnMatmulAlltoAllV2")
              else: comm_mode needs a newer CANN
          call: aclnnMatmulAlltoAllV2, x1, x2, bias, all2all_axes, hcom, comm_mode, false, false, y
        - call: aclnnMatmulAlltoAll, x1, x2, bias, all2all_axes, hcom, false, false, y

  - func: npu_all_to_all_matmul(Tensor x1, Tensor x2, str hcom, int world_size, Tensor? bias=None,
      int[]? all2all_axes=None, bool all2all_out_flag=True, str? comm_mode=None) -> (Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x1.dim() == 2 && x2.dim() == 2
      - that: world_size == 2 || world_size == 4 || world_size == 8 || world_size == 16
    gen_opapi:
      y: {size: 'divide_dim({x1.size(0), x2.size(1)}, 0, world_size)', dtype: x1}
      gathered: {size: '{x1.size(0) / world_size, x1.size(1) * world_size}', dtype: x1, when: all2all_out_flag}
      exec:
        - when: comm_mode
          call: aclnnAlltoAllMatmulV2, x1, x2, bias, all2all_axes, hcom, comm_mode, false, false, y, gathered
        - call: aclnnAlltoAllMatmul, x1, x2, bias, all2all_axes, hcom, false, false, y, gathered

  - func: npu_all_to_all_quant_matmul(Tensor x1, Tensor x2, str hcom, int world_size, *, bool all2all_out_flag=True,
      Tensor? bias=None, Tensor? x1_scale=None, Tensor? x2_scale=None, Tensor? common_scale=None,
      Tensor? x1_offset=None, Tensor? x2_offset=None, int? x1_quant_mode=None, int? x2_quant_mode=None,
      int? common_quant_mode=None, int[]? group_sizes=None, int[]? all2all_axes=None, int? comm_quant_dtype=None,
      int? x1_quant_dtype=None, int? x1_dtype=None, int? x2_dtype=None, int? x1_scale_dtype=None,
      int? x2_scale_dtype=None, int? output_scale_dtype=None, int? comm_scale_dtype=None, int? y_dtype=None,
      str? comm_mode=None) -> (Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x1.dim() == 2 && x2.dim() == 2
      - that: world_size == 2 || world_size == 4 || world_size == 8 || world_size == 16
    gen_opapi:
      new_params:
        columns: 'x2.size(1) * (x2.scalar_type() == at::kInt ? 8 : 1)'
        groups: check_and_get_group_size(group_sizes.value_or(at::IntArrayRef{}))
        mode1: x1_quant_mode.value_or(7)
        mode2: x2_quant_mode.value_or(2)
        common_mode: common_quant_mode.value_or(0)
        sent_as: comm_quant_dtype.value_or(-1)
        quantized_as: int64_t(c10_npu::GetAclDataType(x1_quant_dtype.value_or(c10_npu::DType::FLOAT8_E5M2)))
      y:
        size: divide_dim({x1.size(0), columns}, 0, world_size)
        dtype: 'y_dtype.value_or(-1) == -1 ? at::kFloat : c10_npu::GetATenDType(*y_dtype)'
      gathered: {size: '{x1.size(0) / world_size, x1.size(1) * world_size}', dtype: x1, when: all2all_out_flag}
      exec:
        - when: comm_mode
          call: aclnnAlltoAllQuantMatmulV2, make_wrapper(x1, x1_dtype), make_wrapper(x2, x2_dtype), bias,
            make_wrapper(x1_scale, x1_scale_dtype), make_wrapper(x2_scale, x2_scale_dtype), common_scale, x1_offset,
            x2_offset, hcom, comm_mode, all2all_axes, mode1, mode2, common_mode, sent_as, quantized_as, groups, false,
            false, y, make_wrapper(gathered, x1_dtype)
        - call: aclnnAlltoAllQuantMatmul, make_wrapper(x1, x1_dtype), make_wrapper(x2, x2_dtype), bias,
            make_wrapper(x1_scale, x1_scale_dtype), make_wrapper(x2_scale, x2_scale_dtype), common_scale, x1_offset,
            x2_offset, hcom, all2all_axes, mode1, mode2, common_mode, sent_as, quantized_as, groups, false, false, y,
            make_wrapper(gathered, x1_dtype)

  - func: npu_quant_gmm_alltoallv(Tensor gmm_x, Tensor gmm_weight, Tensor gmm_x_scale, Tensor gmm_weight_scale,
      str hcom, int ep_world_size, int[] send_counts, int[] recv_counts, int gmm_y_dtype, *,
      Tensor? send_counts_tensor=None, Tensor? recv_counts_tensor=None, Tensor? mm_x=None, Tensor? mm_weight=None,
      Tensor? mm_x_scale=None, Tensor? mm_weight_scale=None, Tensor? comm_quant_scale=None, int? gmm_x_quant_mode=None,
      int? gmm_weight_quant_mode=None, int? mm_x_quant_mode=None, int? mm_weight_quant_mode=None,
      int? comm_quant_mode=None, int[]? group_size=None, int? gmm_x_dtype=None, int? gmm_weight_dtype=None,
      int? gmm_x_scale_dtype=None, int? gmm_weight_scale_dtype=None, int? mm_x_dtype=None, int? mm_weight_dtype=None,
      int? mm_x_scale_dtype=None, int? mm_weight_scale_dtype=None, int? comm_quant_dtype=None, int? mm_y_dtype=None,
      str? comm_mode=None) -> (Tensor, Tensor)
    op_api: all_version
    checks:
      - that: gmm_x_quant_mode && gmm_weight_quant_mode
      - that: gmm_x.dim() == 2 && gmm_weight.dim() == 3
      - that: mm_x.has_value() == mm_weight.has_value()
    gen_opapi:
      new_params:
        is_fp4: gmm_x_dtype.value_or(0) == c10_npu::DType::FLOAT4_E2M1 && !is_transpose_last_two_dims(gmm_weight)
        is_mm_fp4: mm_x_dtype.value_or(0) == c10_npu::DType::FLOAT4_E2M1 && !is_transpose_last_two_dims(*mm_weight)
        groups: check_and_get_group_size(group_size.value_or(at::IntArrayRef{}))
      y:
        size: '{sum_integers(recv_counts), gmm_weight.size(2) * (is_fp4 ? 2 : 1)}'
        dtype: c10_npu::GetATenDType(gmm_y_dtype)
      mm_y:
        size: '{mm_x->size(0), mm_weight->size(1) * (is_mm_fp4 ? 2 : 1)}'
        dtype: c10_npu::GetATenDType(*mm_y_dtype)
        when: mm_x
      exec:
        - when: comm_mode
          call: aclnnQuantGroupedMatMulAlltoAllvV2, make_wrapper(gmm_x, gmm_x_dtype),
            make_wrapper(gmm_weight, gmm_weight_dtype), make_wrapper(gmm_x_scale, gmm_x_scale_dtype),
            make_wrapper(gmm_weight_scale, gmm_weight_scale_dtype), send_counts_tensor, recv_counts_tensor,
            make_wrapper(mm_x, mm_x_dtype), make_wrapper(mm_weight, mm_weight_dtype),
            make_wrapper(mm_x_scale, mm_x_scale_dtype), make_wrapper(mm_weight_scale, mm_weight_scale_dtype),
            comm_quant_scale, *gmm_x_quant_mode, *gmm_weight_quant_mode, mm_x_quant_mode.value_or(0),
            mm_weight_quant_mode.value_or(0), comm_quant_mode.value_or(0), comm_quant_dtype.value_or(-1), groups, hcom,
            comm_mode, ep_world_size, send_counts, recv_counts, false, false, y, mm_y
        - call: aclnnQuantGroupedMatMulAlltoAllv, make_wrapper(gmm_x, gmm_x_dtype),
            make_wrapper(gmm_weight, gmm_weight_dtype), make_wrapper(gmm_x_scale, gmm_x_scale_dtype),
            make_wrapper(gmm_weight_scale, gmm_weight_scale_dtype), send_counts_tensor, recv_counts_tensor,
            make_wrapper(mm_x, mm_x_dtype), make_wrapper(mm_weight, mm_weight_dtype),
            make_wrapper(mm_x_scale, mm_x_scale_dtype), make_wrapper(mm_weight_scale, mm_weight_scale_dtype),
            comm_quant_scale, *gmm_x_quant_mode, *gmm_weight_quant_mode, mm_x_quant_mode.value_or(0),
            mm_weight_quant_mode.value_or(0), comm_quant_mode.value_or(0), comm_quant_dtype.value_or(-1), groups, hcom,
            ep_world_size, send_counts, recv_counts, false, false, y, mm_y

  # Attention, and layers that keep a state.

  - func: npu_ring_attention_update(Tensor prev_attn_out, Tensor prev_softmax_max, Tensor prev_softmax_sum,
      Tensor cur_attn_out, Tensor cur_softmax_max, Tensor cur_softmax_sum, *, Tensor? actual_seq_qlen=None,
      str input_layout="SBH", str input_softmax_layout="") -> (Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: input_layout == "SBH" || input_layout == "TND"
      - that: prev_attn_out.dim() == 3 && prev_attn_out.sizes() == cur_attn_out.sizes()
      - that: 'prev_softmax_max.dim() == (input_layout == "SBH" ? 4 : 3) && prev_softmax_max.size(-1) == 8'
      - that: input_layout == "SBH" || actual_seq_qlen
    gen_opapi:
      attn_out: {size: prev_attn_out, dtype: prev_attn_out}
      softmax_max: {size: prev_softmax_max, dtype: prev_softmax_max}
      softmax_sum: {size: prev_softmax_sum, dtype: prev_softmax_sum}
      exec: aclnnRingAttentionUpdateV2

  - func: npu_block_sparse_attention_backward(Tensor d_out, Tensor query, Tensor key, Tensor value,
      Tensor attention_out, Tensor softmax_lse, Tensor block_sparse_mask, int[]? block_shape, int[]? actual_seq_lengths,
      int[]? actual_seq_lengths_kv, str q_input_layout, str kv_input_layout, int num_key_value_heads,
      float scale_value) -> (Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: query.scalar_type() == key.scalar_type() && key.scalar_type() == value.scalar_type()
      - that: query.size(-1) <= 128
      - that: q_input_layout != "TND" || actual_seq_lengths
      - that: kv_input_layout != "TND" || actual_seq_lengths_kv
    gen_opapi:
      d_query: {size: query, dtype: query}
      d_key: {size: key, dtype: key}
      d_value: {size: value, dtype: value}
      format_check: false
      exec: aclnnBlockSparseAttentionGrad, d_out, query, key, value, attention_out, softmax_lse, block_sparse_mask,
        at::Tensor(), block_shape.value_or({128, 128}), actual_seq_lengths, actual_seq_lengths_kv, q_input_layout,
        kv_input_layout, num_key_value_heads, 0, scale_value, INT32_MAX, INT32_MAX, d_query, d_key, d_value

  # Its dropout draws a mask on a second stream, which an entry cannot. That path is left out, and so are its variants.
  - func: npu_fusion_attention_v3(Tensor query, Tensor key, Tensor value, int head_num, str input_layout,
      Tensor? pse=None, Tensor? padding_mask=None, Tensor? atten_mask=None, float scale=1., float keep_prob=1.,
      int pre_tockens=2147483647, int next_tockens=2147483647, int inner_precise=0, SymInt[]? prefix=None,
      Tensor? actual_seq_qlen=None, Tensor? actual_seq_kvlen=None, int sparse_mode=0, bool gen_mask_parallel=True,
      bool sync=False, str softmax_layout="", Tensor? sink=None) -> (Tensor, Tensor, Tensor, Tensor, Tensor, Tensor)
    op_api: all_version
    device_check: NoCheck
    checks:
      - {that: keep_prob == 1 && softmax_layout.empty() && !sink, code: NOT_SUPPORT}
      - that: layout != "TND" || (!q_lengths.empty() && q_lengths.size() == kv_lengths.size())
    gen_opapi:
      new_params:
        layout: toupper(input_layout)
        sequence: {lookup: layout, table: {BSH: 1, SBH: 0, BNSD: 2, BSND: 1, TND: 0}}
        q_lengths: ToIntArrayRef(actual_seq_qlen)
        kv_lengths: ToIntArrayRef(actual_seq_kvlen)
        width: 'layout == "BSH" || layout == "SBH" ? value.size(2) * query.size(2) / key.size(2) : value.size(-1)'
        rows: 'layout == "TND" ? slice_dims(query, 0, 2)
          : concat_dims({query.size(layout == "SBH" ? 1 : 0), head_num}, {query.size(sequence)})'
      score: {size: 'replace_dim(query, -1, width)', dtype: query}
      softmax_max: &statistics {size: 'concat_dims(rows, {8})', dtype: at::kFloat}
      softmax_sum: *statistics
      softmax_out: {size: '{0}', dtype: query}
      seed: &undrawn {size: '{1}', dtype: at::kLong, fill: 0, device: at::kCPU}
      offset: *undrawn
      exec:
        - when: '!q_lengths.empty() && !kv_lengths.empty()'
          call: aclnnFlashAttentionVarLenScore, query, key, value, pse, at::Tensor(), padding_mask, atten_mask,
            prefix.value_or(at::IntArrayRef{}), q_lengths, kv_lengths, scale, keep_prob, pre_tockens, next_tockens,
            head_num, layout, inner_precise, sparse_mode, softmax_max, softmax_sum, softmax_out, score
        - call: aclnnFlashAttentionScore, query, key, value, pse, at::Tensor(), padding_mask, atten_mask,
            prefix.value_or(at::IntArrayRef{}), scale, keep_prob, pre_tockens, next_tockens, head_num, layout,
            inner_precise, sparse_mode, softmax_max, softmax_sum, softmax_out, score

  - func: _npu_fusion_attention_grad_v3_infer_output(Tensor query, Tensor key, Tensor value, Tensor? pse=None,
      Tensor? sink=None) -> (Tensor, Tensor, Tensor, Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      dq: {size: query, dtype: query}
      dk: {size: key, dtype: key}
      dv: {size: value, dtype: value}
      dpse: {size: '*pse', dtype: pse.value_or(query), when: pse, otherwise: empty}
      dsink: {size: '*sink', dtype: at::kFloat, when: sink, otherwise: empty}
      exec:
        - call: []

  - func: npu_qkv_rms_norm_rope_cache(Tensor qkv, Tensor q_gamma, Tensor k_gamma, Tensor cos, Tensor sin, Tensor index,
      Tensor(a!) q_out, Tensor(b!) k_cache, Tensor(c!) v_cache, int[4] qkv_size, int[3] head_nums, *,
      Tensor? k_scale=None, Tensor? v_scale=None, Tensor? k_offset=None, Tensor? v_offset=None, float epsilon=1e-6,
      str cache_mode='PA_NZ', bool is_output_qkv=False) -> (Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: qkv.dim() == 2 && qkv_size.size() == 4 && head_nums.size() == 3
    gen_opapi:
      q: {size: '{qkv.size(0), head_nums[0] * qkv_size[3]}', dtype: qkv, when: is_output_qkv}
      k: {size: '{qkv.size(0), head_nums[1] * qkv_size[3]}', dtype: qkv, when: is_output_qkv}
      v: {size: '{qkv.size(0), head_nums[2] * qkv_size[3]}', dtype: qkv, when: is_output_qkv}
      format_check: false
      exec: aclnnQkvRmsNormRopeCache, qkv, q_gamma, k_gamma, cos, sin, index, q_out, k_cache, v_cache, k_scale, v_scale,
        k_offset, v_offset, qkv_size, head_nums, epsilon, cache_mode, q, k, v

  - func: npu_chunk_gated_delta_rule(Tensor query, Tensor key, Tensor value, *, Tensor? beta=None,
      Tensor? initial_state=None, Tensor? actual_seq_lengths=None, float? scale=None, Tensor? g=None) -> (Tensor,
      Tensor)
    op_api: all_version
    checks:
      - that: value.dim() == 3 && value.numel() > 0
      - that: beta && initial_state && actual_seq_lengths && scale
    gen_opapi:
      out: {size: value, dtype: at::kBFloat16}
      final_state: {copy_of: '*initial_state'}
      exec: aclnnChunkGatedDeltaRule, query, key, value, beta, initial_state, actual_seq_lengths,
        static_cast<float>(*scale), g, out, final_state

  - func: npu_fused_causal_conv1d(Tensor x, Tensor weight, Tensor(a!) conv_states, *, Tensor? query_start_loc=None,
      Tensor? cache_indices=None, Tensor? initial_state_mode=None, Tensor? bias=None, Tensor? num_accepted_tokens=None,
      str? activation="None", int? pad_slot_id=-1, int? run_mode=0, int? residual_connection=0, int? max_query_len=-1,
      Tensor? num_computed_tokens=None, Tensor? block_idx_first_scheduled_token=None,
      Tensor? block_idx_last_scheduled_token=None, Tensor? initial_state_idx=None, int? block_size=128,
      str? conv_mode="default") -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        act: {lookup: activation.value_or("None"), table: {silu: 1, swish: 2}, default: 0}
        mode: {lookup: conv_mode.value_or("default"), table: {pangu: 1}, default: 0}
      y: {size: x, dtype: x}
      format_check: false
      exec: aclnnFusedCausalConv1d, x, weight, conv_states, query_start_loc, cache_indices, initial_state_mode, bias,
        num_accepted_tokens, num_computed_tokens, block_idx_first_scheduled_token, block_idx_last_scheduled_token,
        initial_state_idx, act, pad_slot_id.value_or(-1), run_mode.value_or(0), max_query_len.value_or(-1),
        residual_connection.value_or(0), block_size.value_or(128), mode, y

  - func: npu_fused_causal_conv1d_v2(Tensor(a!) x, Tensor weight, Tensor(b!) conv_states, *,
      Tensor? query_start_loc=None, Tensor? cache_indices=None, Tensor? initial_state_mode=None, Tensor? bias=None,
      Tensor? num_accepted_tokens=None, str? activation="None", int? pad_slot_id=-1, int? run_mode=0,
      int? residual_connection=0, int? max_query_len=-1, Tensor? num_computed_tokens=None,
      Tensor? block_idx_first_scheduled_token=None, Tensor? block_idx_last_scheduled_token=None,
      Tensor? initial_state_idx=None, int? block_size=128, str? conv_mode="default") -> ()
    op_api: all_version
    gen_opapi:
      new_params:
        act: {lookup: activation.value_or("None"), table: {silu: 1, swish: 2}, default: 0}
        mode: {lookup: conv_mode.value_or("default"), table: {pangu: 1}, default: 0}
      format_check: false
      exec: aclnnInplaceFusedCausalConv1d, x, weight, conv_states, query_start_loc, cache_indices, initial_state_mode,
        bias, num_accepted_tokens, num_computed_tokens, block_idx_first_scheduled_token, block_idx_last_scheduled_token,
        initial_state_idx, act, pad_slot_id.value_or(-1), run_mode.value_or(0), max_query_len.value_or(-1),
        residual_connection.value_or(0), block_size.value_or(128), mode

  - func: _gru_npu(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train,
      bool bidirectional, *, bool? batch_first=False, Tensor? batch_sizes=None) -> (Tensor, Tensor, Tensor, Tensor,
      Tensor, Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      new_params:
        directions: 'bidirectional ? 2 : 1'
        cells: 'train ? directions * num_layers : 0'
        lead: steps_and_batch(input, batch_first, batch_sizes)
        gate: '{lead[0], lead[1], params[0].size(0) / 3}'
        first: 'batch_first.value_or(false) ? 1 : 0'
      y: {size: '{lead[first], lead[1 - first], directions * gate[2]}', dtype: input}
      last: {size: 'replace_dim(gate, 0, directions * num_layers)', dtype: input}
      rs: &gates {for: cell in irange(cells), size: gate, dtype: input, scratch: true}
      zs: *gates
      ns: *gates
      hns: *gates
      hs: *gates
      r: {value: at::stack(rs), when: train}
      z: {value: at::stack(zs), when: train}
      n: {value: at::stack(ns), when: train}
      hn: {value: at::stack(hns), when: train}
      h: {value: at::stack(hs), when: train}
      exec: aclnnGRU, input, params, hx, batch_sizes, has_biases, num_layers, dropout, train, bidirectional, first == 1,
        y, last, rs, zs, ns, hns, hs

  - func: _gru_npu_backward(Tensor grad_y, Tensor grad_h, Tensor input, Tensor hx, Tensor[] params, Tensor r, Tensor z,
      Tensor n, Tensor h_n, Tensor h, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, *,
      bool? batch_first=False, Tensor? batch_sizes=None) -> (Tensor, Tensor, Tensor[])
    op_api: all_version
    gen_opapi:
      new_params:
        cells: 'num_layers * (bidirectional ? 2 : 1)'
      grad_input: {size: input, dtype: input}
      grad_hx:
        size: '{cells, steps_and_batch(input, batch_first, batch_sizes)[1], params[0].size(0) / 3}'
        dtype: input
      grad_params: {for: param in params, size: param, dtype: input}
      exec: aclnnGRUBackward, input, params, hx, grad_y, grad_h, r.unbind(0), z.unbind(0), n.unbind(0), h_n.unbind(0),
        h.unbind(0), batch_sizes, has_biases, num_layers, bidirectional, batch_first.value_or(false), grad_input,
        grad_hx, grad_params

  - func: _lstm_npu(Tensor input, Tensor[] hx, Tensor[] params, bool has_biases, int num_layers, float dropout,
      bool train, bool bidirectional, *, bool? batch_first=False, Tensor? batch_sizes=None)
      -> (Tensor y, Tensor last_h, Tensor last_c, Tensor i, Tensor j, Tensor f, Tensor o, Tensor h, Tensor c,
      Tensor tanh_c)
    op_api: all_version
    gen_opapi:
      new_params:
        directions: 'bidirectional ? 2 : 1'
        cells: directions * num_layers
        lead: steps_and_batch(input, batch_first, batch_sizes)
        gate: '{lead[0], lead[1], params[0].size(0) / 4}'
        first: 'batch_first.value_or(false) ? 1 : 0'
      y: {size: '{lead[first], lead[1 - first], directions * gate[2]}', dtype: input}
      last_h: &last {size: 'replace_dim(gate, 0, cells)', dtype: input}
      last_c: *last
      inputs: &lstm_gates {for: cell in irange(cells), when: train, size: gate, dtype: input, scratch: true}
      updates: *lstm_gates
      forgets: *lstm_gates
      outputs: *lstm_gates
      tanhs: *lstm_gates
      hs: &states {for: cell in irange(cells), size: 'slice_dims(gate, 0, train ? 3 : 0)', dtype: input, scratch: true}
      cs: *states
      i: {value: at::stack(inputs), when: train}
      j: {value: at::stack(updates), when: train}
      f: {value: at::stack(forgets), when: train}
      o: {value: at::stack(outputs), when: train}
      tanh_c: {value: at::stack(tanhs), when: train}
      h: {value: at::stack(hs)}
      c: {value: at::stack(cs)}
      exec: aclnnLSTM, input, params, hx, batch_sizes, has_biases, num_layers, dropout, train, bidirectional, first == 1,
        y, last_h, last_c, inputs, updates, forgets, outputs, hs, cs, tanhs

  # Hyper-connections.

  - func: npu_mhc_pre(Tensor x, Tensor phi, Tensor alpha, Tensor bias, *, Tensor? gamma=None, float norm_eps=1e-6,
      float hc_eps=1e-6, int out_flag=0, int inner_precise=0) -> (Tensor, Tensor, Tensor, Tensor, Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x.numel() > 0 && phi.numel() > 0 && bias.numel() > 0
      - that: x.dim() == 3 || x.dim() == 4
      - that: alpha.numel() == 2 || alpha.numel() == 3
      - that: is_gte_cann_version_900()
    gen_opapi:
      new_params:
        tokens: slice_dims(x, 0, -2)
      h_in: {size: 'drop_dim(x, -2)', dtype: x}
      h_post: {size: 'drop_dim(x, -1)', dtype: at::kFloat}
      h_res: {size: 'alpha.numel() == 3 ? replace_dim(x, -1, x.size(-2)) : repeat_dim(1, 1)', dtype: at::kFloat}
      inv_rms: {size: tokens, dtype: at::kFloat, when: out_flag == 1}
      h_mix: {size: 'concat_dims(tokens, {phi.size(0)})', dtype: at::kFloat, when: out_flag == 1}
      h_pre: {size: 'drop_dim(x, -1)', dtype: at::kFloat, when: out_flag == 1}
      exec:
        - when: check_aclnn_kernel_available("aclnnMhcPreV2")
          call: aclnnMhcPreV2, x, phi, alpha, bias, gamma, norm_eps, hc_eps, inner_precise, h_in, h_post, h_res, inv_rms,
            h_mix, h_pre
        - when: inner_precise == 0
          call: aclnnMhcPre, x, phi, alpha, bias, gamma, norm_eps, hc_eps, h_in, h_post, h_res, inv_rms, h_mix, h_pre

  - func: npu_mhc_post_backward(Tensor grad_y, Tensor x, Tensor? h_res, Tensor h_out, Tensor h_post) -> (Tensor, Tensor,
      Tensor, Tensor)
    op_api: all_version
    checks:
      - that: x.scalar_type() == at::kHalf || x.scalar_type() == at::kBFloat16
      - that: (x.dim() == 3 || x.dim() == 4) && grad_y.sizes() == x.sizes()
      - that: '!h_res || h_res->sizes() == mixing'
      - that: IsGteCANNVersion("9.0.0")
    gen_opapi:
      new_params:
        mixing: replace_dim(x, -1, x.size(-2))
      grad_x: {size: x, dtype: x}
      grad_h_res: {size: mixing, dtype: at::kFloat}
      grad_h_out: {size: h_out, dtype: h_out}
      grad_h_post: {size: h_post, dtype: h_post}
      exec: aclnnMhcPostBackward

  - func: npu_mhc_sinkhorn(Tensor x, *, float eps=1e-6, SymInt num_iters=20, int out_flag=0) -> (Tensor, Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      new_params:
        sums: 2 * num_iters * multiply_integers(slice_dims(x, 0, -2)) * 8
      y: {size: x, dtype: x}
      norm_out: {size: '{sums * x.size(-1)}', dtype: x, when: out_flag == 1}
      sum_out: {size: '{sums}', dtype: x, when: out_flag == 1}
      exec: aclnnMhcSinkhorn, x, static_cast<float>(eps), num_iters, y, norm_out, sum_out

  # Losses and routing.

  - func: npu_fused_linear_online_max_sum(Tensor input, Tensor weight, Tensor target, int vocab_start_index,
      int vocab_end_index, bool return_logits=False) -> (Tensor, Tensor, Tensor, Tensor, Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      logits_max: &per_row {size: '{input.size(0)}', dtype: at::kFloat}
      sum_exp_logits: *per_row
      predicted_logits: *per_row
      target_mask: {size: '{CeilDiv(input.size(0), 8)}', dtype: at::kByte}
      masked_target: {size: '{input.size(0)}', dtype: target}
      logits: {size: '{input.size(0), weight.size(0)}', dtype: input, when: return_logits}
      exec: aclnnFusedLinearOnlineMaxSum, input, weight, target, vocab_start_index, vocab_end_index, logits_max,
        sum_exp_logits, predicted_logits, target_mask, masked_target, logits

  - func: npu_fused_cross_entropy_loss_with_max_sum(Tensor logits_max, Tensor sum_exp_logits, Tensor predicted_logits,
      *, float? label_smoothing=0.0, Tensor? input=None, Tensor? weight=None,
      Tensor? vocab_parallel_logits=None) -> (Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      loss: {size: logits_max, dtype: at::kFloat}
      softmax: {size: '*vocab_parallel_logits', dtype: at::kFloat, when: vocab_parallel_logits}
      exec: aclnnFusedCrossEntropyLossWithMaxSum, logits_max, sum_exp_logits, predicted_logits,
        label_smoothing.value_or(0.0), input, weight, vocab_parallel_logits, loss, softmax

  # Its second result depends on the machine, so it has no Meta. That result is an argument, which op-plugin's
  # schema does not declare; without the annotation it would be copied.
  - func: _npu_moe_token_unpermute(Tensor(a) permuted_tokens, Tensor sorted_indices, Tensor? probs=None,
      bool padded_mode=False, int[]? restore_shape=None) -> (Tensor unpermuted_tokens,
      Tensor(a) permuted_tokens_for_backward)
    op_api: all_version
    gen_opapi:
      unpermuted_tokens:
        size: npu_moe_token_unpermute_out_size(permuted_tokens, sorted_indices, probs)
        dtype: permuted_tokens
      permuted_tokens_for_backward:
        value: permuted_tokens
        when: probs || !is_gte_cann_version_910() || c10_npu::GetSocVersion() >= c10_npu::SocVersion::Ascend950
      exec: aclnnMoeTokenUnpermute, permuted_tokens, sorted_indices, probs, padded_mode, restore_shape.value_or({1}),
        unpermuted_tokens

  # Older ops, for the keys that those above do not need.

  - func: npu_sim_exponential_(Tensor(a!) self, float lambd=1, *, Generator? generator=None) -> Tensor(a!)
    op_api: all_version
    checks:
      - that: lambd > 0 && !std::isinf(lambd)
    gen_opapi:
      new_params:
        random: opgen::philox(generator, 12)
      exec: aclnnSimThreadExponential, self, self.numel(), lambd, random.seed, random.offset

  - func: npu_scatter_list(Tensor[] self, Tensor indices, Tensor updates, Tensor? mask=None, str reduce='update',
      int axis=-2) -> Tensor[]
    op_api: all_version
    gen_opapi:
      result: {for: tensor in self, copy_of: tensor}
      exec: aclnnScatterList, result, indices, updates, mask, reduce, axis

  - func: npu_dynamic_block_quant(Tensor x, *, float min_scale=0.0, str round_mode="rint", int dst_type=1,
      int row_block_size=1, int col_block_size=128, float dst_type_max=0.0) -> (Tensor y, Tensor scale)
    op_api: all_version
    checks:
      - that: x.dim() == 2 || x.dim() == 3
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
        blocks: concat_dims(repeat_dim(1, x.dim() - 2), {row_block_size, col_block_size})
      y: {size: x, dtype: npu_preparation::convert_to_scalar_type(code)}
      scale: {size: 'map_dims(irange(x.dim()), d, CeilDiv(x.size(d), blocks[d]))', dtype: at::kFloat}
      exec:
        - when: check_aclnn_kernel_available("aclnnDynamicBlockQuantV2")
          call: aclnnDynamicBlockQuantV2, x, min_scale, round_mode, code, row_block_size, col_block_size, dst_type_max,
            TensorWrapper{y, code}, scale
        - call: aclnnDynamicBlockQuant, x, min_scale, round_mode, code, row_block_size, col_block_size,
            TensorWrapper{y, code}, scale

  # Ops that torch_npu does not have.

  - func: npu_pack(Tensor x, Tensor state, int dst_type=291, Tensor? groups=None) -> (Tensor y, Tensor new_state)
    op_api: all_version
    gen_opapi:
      new_params:
        code: c10_npu::GetAclDataType(dst_type)
      y: {size: x, dtype: npu_preparation::convert_to_scalar_type(code)}
      new_state: {copy_of: state}
      format_check: false
      exec:
        - when: groups.has_value()
          call: aclnnGroupedPack, x, groups, new_state, TensorWrapper{y, code}
        - when: check_aclnn_kernel_available("aclnnPackV2")
          call: aclnnPackV2, x, new_state, static_cast<int64_t>(code), TensorWrapper{y, code}
        - call: aclnnPack, x, new_state, y

  - func: two_passes(Tensor x, Tensor[] more, int? more_dtype=None) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        rows: x.flatten(0, -2).to(at::kFloat)
      partial: {size: rows, dtype: rows, scratch: true}
      total: {size: rows, dtype: rows, scratch: true}
      y: {value: total.view(x.sizes()).to(x.scalar_type())}
      contiguous: [more]
      exec:
        - when: x.numel() == 0
          return: x.clone()
        - when: more.empty()
          call: total.zero_()
        - call:
            - aclnnFirstPass, rows, make_wrapper(more, more_dtype), partial
            - aclnnSecondPass, partial, more, total

  - func: padded_by_chip(Tensor x) -> (Tensor y, Tensor same)
    op_api: all_version
    gen_opapi:
      y: {size: 'replace_dim(x, 0, x.size(0) * (c10_npu::IsAclnnOnly() ? 1 : 2))', dtype: x}
      same: {size: x, dtype: x, format: x}
      exec: aclnnPadded
    meta:
      y: {size: x}
