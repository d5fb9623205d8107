# Calls that succeed, and between them reach every alternative. 290 is hifloat8, 293 float8_e8m0fnu, and 296 and 297
# are the two float4 dtypes. Those that need no other chip or CANN share a machine, since each costs a process.
calls:
  - {op: npu_rms_norm_quant_v2, with: {x: 'float16[4, 64]', gamma: 'float16[64]', scale: 'float32[1]'}}
  - {op: npu_rms_norm_quant_v2, with: {x: 'float16[2, 4, 64] requires_grad', gamma: 'float16[64]', scale: 'float32[1]', dst_dtype: 290}}
  - {op: npu_rms_norm_quant_v2, with: {x: 'float16[16, 64]', gamma: 'float16[64]', scale: 'float32[1]', dst_dtype: 16}}
  - {op: npu_rms_norm_dynamic_mx_quant, with: {x: 'float16[4, 200]', gamma: 'float16[200]'}}
  - {op: npu_rms_norm_dynamic_mx_quant, with: {x: 'bfloat16[2, 4, 96] requires_grad', gamma: 'float32[96]', dst_type: 24, round_mode: floor}}
  - {op: npu_add_rms_norm_dynamic_mx_quant, with: {x1: 'float16[4, 200]', x2: 'float16[4, 200]', gamma: 'float16[200]', dst_type: 297}}
  - op: npu_add_rms_norm_dynamic_mx_quant
    with: {x1: 'float16[4, 33] requires_grad', x2: 'float16[4, 33] requires_grad', gamma: 'float16[33]', beta: 'float16[33]', dst_type: 291}
  - {op: npu_swiglu_mx_quant, with: {x: 'float16[130, 264]'}}
  - {op: npu_swiglu_mx_quant, with: {x: 'float16[130, 264]', group_index: 'int64[3]', axis: -2, dst_type: 291, clamp_limit: 2.5}}
  - {op: npu_swiglu_mx_quant_with_dual_axis, with: {x: 'float16[130, 264]'}}
  - {op: npu_swiglu_mx_quant_with_dual_axis, with: {x: 'float16[130, 264]', group_index: 'int64[3]', dst_type: 296}}
  - {op: _npu_swiglu_backward_mx_quant_with_dual_axis, with: {x: 'float16[130, 256]', y_grad: 'float16[130, 128]'}}
  - {op: _npu_swiglu_backward_mx_quant_with_dual_axis, with: {x: 'float16[130, 256]', y_grad: 'float16[130, 128]', group_index: 'int64[3]', dst_type: 297}}
  - {op: npu_swiglu_group_quant_backward, with: {grad_y: 'float16[4, 8]', x: 'float16[4, 16]'}}
  - {op: npu_swiglu_group_quant_backward, with: {grad_y: 'float16[4, 8]', x: 'float16[4, 16]', weight: 'bfloat16[4, 1]', clamp_limit: 7.5}}
  - {op: npu_dynamic_dual_level_mx_quant, with: {input: 'bfloat16[3, 1030]', smooth_scale: 'bfloat16[1030]'}}
  - {op: npu_rotate_quant, with: {x: 'bfloat16[6, 128]', rotation: 'bfloat16[128, 128]'}}
  - {op: npu_rotate_quant, with: {x: 'bfloat16[6, 128]', rotation: 'bfloat16[128, 128]', dst_dtype: 16}}
  - {op: npu_rotate_quant, with: {x: 'bfloat16[6, 160]', rotation: 'bfloat16[32, 32]', dst_dtype: 296, alpha: 'bfloat16[1]'}}
  - {op: npu_rotate_quant, with: {x: 'bfloat16[70, 128]', rotation: 'bfloat16[32, 32]', dst_dtype: 24, axis: 0, round_mode: null}}

  - {op: npu_quant_matmul_gelu, with: {x1: 'int8[3, 1, 16, 32]', x2: 'int8[5, 32, 64]', x1_scale: 'float32[16]', x2_scale: 'float32[64]'}}
  - {op: npu_quant_matmul_gelu, with: {x1: 'int8[16, 32]', x2: 'int8[32, 64] nz', x1_scale: 'float32[16]', x2_scale: 'bfloat16[64]'}}
  - op: npu_quant_matmul_gelu
    with: {x1: 'int32[16, 4]', x2: 'int32[32, 8]', x1_scale: 'float32[16]', x2_scale: 'float32[64]', bias: 'bfloat16[64]', approximate: gelu_tanh}
  - {op: npu_add_quant_matmul, with: {self: 'float32[4, 8] strides [1, 4]', x1: 'int8[4, 8]', x2: 'int8[8, 8]', x2_scale: 'float32[8]'}}
  - op: npu_add_quant_matmul
    with: &hifloat8 {self: 'float32[4, 8]', x1: 'uint8[4, 8]', x2: 'uint8[8, 8]', x2_scale: 'uint8[8]', x1_scale: 'uint8[4]',
      group_sizes: [1, 2, 32], x1_dtype: 290, x2_dtype: 290, x1_scale_dtype: 293, x2_scale_dtype: 293}
  - {op: npu_add_quant_matmul_, with: *hifloat8}
  - {op: npu_transpose_quant_batchmatmul, with: {x1: 'float8_e4m3fn[6, 4, 32]', x2: 'float8_e4m3fn[4, 32, 16]', dtype: 5, x2_scale: 'float32[16]'}}
  - op: npu_transpose_quant_batchmatmul
    with: {x1: 'uint8[6, 4, 32]', x2: 'uint8[4, 16, 32]', dtype: 290, perm_x2: [0, 2, 1], batch_split_factor: 2, x1_dtype: 290, x2_dtype: 290}
  - {op: npu_transpose_quant_batchmatmul, with: {x1: 'int8[6, 4, 32]', x2: 'int8[4, 32, 32] nz', dtype: 15, group_sizes: [0, 0, 32]}}
  - op: npu_matmul_compress_dequant
    with: {x1: 'int8[4, 32]', x2: 'int8[512]', compress_index: 'int8[16]', bias: 'int32[1, 16]', scale: 'int64[1, 16]'}

  - {op: npu_matmul_all_to_all, with: {x1: 'float16[4, 8]', x2: 'float16[8, 6]', hcom: world, world_size: 2}}
  - {op: npu_matmul_all_to_all, with: {x1: 'float16[4, 8]', x2: 'float16[8, 8]', hcom: world, world_size: 4, all2all_axes: [-1, -2], comm_mode: ccu}}
  - {op: npu_all_to_all_matmul, with: {x1: 'float16[4, 8]', x2: 'float16[16, 6]', hcom: world, world_size: 2}}
  - {op: npu_all_to_all_matmul, with: {x1: 'float16[4, 8]', x2: 'float16[16, 6]', hcom: world, world_size: 2, all2all_out_flag: false, comm_mode: ccu}}
  - {op: npu_all_to_all_quant_matmul, with: {x1: 'uint8[4, 8]', x2: 'int32[16, 2]', hcom: world, world_size: 2, x1_dtype: 290, x1_scale: 'float32[4]'}}
  - op: npu_all_to_all_quant_matmul
    with: {x1: 'float16[4, 8]', x2: 'int8[16, 6]', hcom: world, world_size: 2, all2all_out_flag: false, y_dtype: 15, x1_quant_dtype: 1, comm_mode: ccu}
  - op: npu_quant_gmm_alltoallv
    with: &fp4 {gmm_x: 'uint8[7, 32]', gmm_weight: 'uint8[2, 64, 8]', gmm_x_scale: 'uint8[7, 1, 2]', gmm_weight_scale: 'uint8[2, 1, 16, 2]',
      hcom: world, ep_world_size: 2, send_counts: [3, 4], recv_counts: [5, 6], gmm_y_dtype: 5, gmm_x_quant_mode: 6,
      gmm_weight_quant_mode: 6, gmm_x_dtype: 296, gmm_weight_dtype: 296, gmm_x_scale_dtype: 293, gmm_weight_scale_dtype: 293}
  - {op: npu_quant_gmm_alltoallv, with: {<<: *fp4, gmm_weight: 'uint8[2, 32, 16] strides [512, 1, 32]'}}
  - op: npu_quant_gmm_alltoallv
    with: {gmm_x: 'uint8[7, 32]', gmm_weight: 'uint8[2, 32, 8]', gmm_x_scale: 'float32[1]', gmm_weight_scale: 'float32[1]',
      hcom: world, ep_world_size: 2, send_counts: [3, 4], recv_counts: [5, 6], gmm_y_dtype: 15, gmm_x_quant_mode: 1,
      gmm_weight_quant_mode: 1, gmm_x_dtype: 290, gmm_weight_dtype: 290, mm_x: 'uint8[3, 32]', mm_weight: 'uint8[32, 4]',
      mm_x_quant_mode: 1, mm_weight_quant_mode: 1, mm_x_dtype: 290, mm_weight_dtype: 290, mm_y_dtype: 5, comm_mode: ccu}

  - op: npu_ring_attention_update
    with: {prev_attn_out: 'float16[4, 2, 32]', prev_softmax_max: 'float32[2, 2, 4, 8]', prev_softmax_sum: 'float32[2, 2, 4, 8]',
      cur_attn_out: 'float16[4, 2, 32]', cur_softmax_max: 'float32[2, 2, 4, 8]', cur_softmax_sum: 'float32[2, 2, 4, 8]'}
  - op: npu_block_sparse_attention_backward
    with: {d_out: 'float16[1, 2, 8, 16]', query: 'float16[1, 2, 8, 16]', key: 'float16[1, 1, 4, 16]', value: 'float16[1, 1, 4, 16]',
      attention_out: 'float16[1, 2, 8, 16]', softmax_lse: 'float32[1, 2, 8, 1]', block_sparse_mask: 'int8[1, 2, 1, 1]', block_shape: null,
      actual_seq_lengths: null, actual_seq_lengths_kv: [4], q_input_layout: BNSD, kv_input_layout: BNSD, num_key_value_heads: 1, scale_value: 0.25}
  - {op: npu_fusion_attention_v3, with: &heads {query: 'float16[6, 2, 32]', key: 'float16[4, 2, 16]', value: 'float16[4, 2, 8]', head_num: 2, input_layout: sbH}}
  - op: npu_fusion_attention_v3
    with: {query: 'float16[1, 2, 8, 16]', key: 'float16[1, 2, 4, 16]', value: 'float16[1, 2, 4, 32]', head_num: 2, input_layout: bnsd, prefix: [3]}
  - op: npu_fusion_attention_v3
    with: {<<: *heads, key: 'float16[4, 2, 32]', input_layout: TND, actual_seq_qlen: 'int64[2] in 1..7 on cpu',
      actual_seq_kvlen: 'int32[2] in 1..5 strides [3] on cpu'}
  - {op: _npu_fusion_attention_grad_v3_infer_output, with: {query: 'float16[2, 8]', key: 'float16[3, 8]', value: 'float16[3, 4]'}}
  - op: _npu_fusion_attention_grad_v3_infer_output
    with: {query: 'float16[2, 8]', key: 'float16[3, 8]', value: 'float16[3, 4]', pse: 'float32[2, 3]', sink: 'float16[2]'}
  - op: npu_qkv_rms_norm_rope_cache
    with: &qkv {qkv: 'float16[6, 128]', q_gamma: 'float16[16]', k_gamma: 'float16[16]', cos: 'float16[6, 16]', sin: 'float16[6, 16]',
      index: 'int64[6]', q_out: 'float16[6, 64]', k_cache: 'float16[2, 2, 8, 16]', v_cache: 'float16[2, 2, 8, 16]', qkv_size: [2, 3, 8, 16],
      head_nums: [4, 2, 2]}
  - {op: npu_qkv_rms_norm_rope_cache, with: {<<: *qkv, is_output_qkv: true}}
  - op: npu_chunk_gated_delta_rule
    with: {query: 'bfloat16[5, 2, 8]', key: 'bfloat16[5, 2, 8]', value: 'bfloat16[5, 4, 16]', beta: 'bfloat16[5, 4]',
      initial_state: 'bfloat16[1, 4, 16, 8]', actual_seq_lengths: 'int32[1]', scale: 0.3}
  - {op: npu_fused_causal_conv1d, with: &conv {x: 'float16[4, 32]', weight: 'float16[3, 32]', conv_states: 'float16[2, 2, 32]'}}
  - {op: npu_fused_causal_conv1d, with: {<<: *conv, activation: swish, conv_mode: pangu, block_size: null, bias: 'float16[32]'}}
  - {op: npu_fused_causal_conv1d_v2, with: {<<: *conv, activation: silu, run_mode: 1}}
  - op: _gru_npu
    with: &gru {input: 'float32[5, 3, 4]', hx: 'float32[1, 3, 6]', params: ['float32[18, 4]', 'float32[18, 6]'], has_biases: false, num_layers: 1,
      dropout: 0.0, train: false, bidirectional: false}
  - {op: _gru_npu, with: {<<: *gru, train: true, bidirectional: true, batch_first: true}}
  - {op: _gru_npu, with: {<<: *gru, input: 'float32[15, 4]', batch_sizes: 'int64[5]'}}
  - op: _gru_npu_backward
    with: {<<: *gru, bidirectional: true, grad_y: 'float32[5, 3, 12]', grad_h: 'float32[2, 3, 6]', r: 'float32[2, 5, 3, 6]',
      z: 'float32[2, 5, 3, 6]', n: 'float32[2, 5, 3, 6]', h_n: 'float32[2, 5, 3, 6]', h: 'float32[2, 5, 3, 6]'}
  - {op: _lstm_npu, with: &lstm {<<: *gru, hx: ['float32[1, 3, 6]', 'float32[1, 3, 6]'], params: ['float32[24, 4]', 'float32[24, 6]']}}
  - {op: _lstm_npu, with: {<<: *lstm, train: true, num_layers: 2}}

  - {op: npu_mhc_pre, soc: ascend950, with: &mhc {x: 'bfloat16[2, 3, 4, 16]', phi: 'float32[24, 64]', alpha: 'float32[3]', bias: 'float32[24]'}}
  - {op: npu_mhc_pre, soc: ascend950, without: &newer [aclnnMhcPreV2, aclnnDynamicBlockQuantV2, aclnnPackV2], cann: 9.1.0,
      with: {<<: *mhc, x: 'bfloat16[6, 4, 16]', alpha: 'float32[2]', out_flag: 1}}
  - op: npu_mhc_post_backward
    soc: ascend950
    with: {grad_y: 'float16[3, 4, 16]', x: 'float16[3, 4, 16]', h_res: 'float32[3, 4, 4]', h_out: 'float16[3, 16]', h_post: 'float32[3, 4]'}
  - {op: npu_mhc_sinkhorn, with: {x: 'float32[3, 4, 4]'}}
  - {op: npu_mhc_sinkhorn, with: {x: 'float32[2, 3, 4, 4]', num_iters: 5, out_flag: 1}}

  - op: npu_fused_linear_online_max_sum
    with: &linear {input: 'float16[9, 8]', weight: 'float16[20, 8]', target: 'int32[9]', vocab_start_index: 0, vocab_end_index: 20}
  - {op: npu_fused_linear_online_max_sum, with: {<<: *linear, return_logits: true}}
  - op: npu_fused_cross_entropy_loss_with_max_sum
    with: &loss {logits_max: 'float32[9]', sum_exp_logits: 'float32[9]', predicted_logits: 'float32[9]'}
  - {op: npu_fused_cross_entropy_loss_with_max_sum, with: {<<: *loss, vocab_parallel_logits: 'float16[9, 20]', label_smoothing: null}}
  - {op: _npu_moe_token_unpermute, with: &tokens {permuted_tokens: 'bfloat16[12, 8]', sorted_indices: 'int32[12]'}}
  - {op: _npu_moe_token_unpermute, cann: 9.1.0, with: *tokens}
  - {op: _npu_moe_token_unpermute, cann: 9.1.0, with: {<<: *tokens, probs: 'float32[4, 3]'}}
  - {op: _npu_moe_token_unpermute, soc: ascend950, without: *newer, cann: 9.1.0, with: *tokens}

  - {op: npu_sim_exponential_, with: {self: 'float32[4, 8]'}}
  - {op: npu_scatter_list, with: {self: ['float16[4, 8]', 'float16[4, 8]'], indices: 'int32[2]', updates: 'float16[2, 1, 8]'}}
  - {op: npu_dynamic_block_quant, soc: ascend950, with: {x: 'float16[2, 130, 300]', row_block_size: 128, dst_type: 296}}
  - {op: npu_dynamic_block_quant, soc: ascend950, without: *newer, cann: 9.1.0, with: {x: 'float16[4, 300]', dst_type: 290}}

  - {op: npu_pack, with: &pack {x: 'float16[4, 8]', state: 'float32[4]'}}
  - {op: npu_pack, with: {<<: *pack, groups: 'int64[2]', dst_type: 290}}
  - {op: npu_pack, soc: ascend950, without: *newer, cann: 9.1.0, with: *pack}
  - {op: two_passes, with: {x: 'float16[2, 3, 8]', more: ['uint8[2, 3] strides [1, 2]'], more_dtype: 290}}
  - {op: two_passes, with: {x: 'float16[0, 8]', more: []}}
  - {op: two_passes, with: {x: 'float32[2, 8]', more: []}}
  - {op: padded_by_chip, soc: ascend950, with: {x: 'float16[16, 16] nz'}}
