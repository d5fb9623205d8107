target: extension
namespace: recent_ops
allow:
  # These schemas are torch_npu's.
  - returns-argument: [npu_add_quant_matmul_, npu_sim_exponential_]
  - unused-argument: [npu_all_to_all_quant_matmul, npu_fusion_attention_v3, _gru_npu_backward]
