//! The rules that every spec has. Most are twins of op-plugin's size helpers: a fork's adapter goes on calling the
//! helper, and Meta and packages use the rule. A twin gives the helper's result, and leaves out its checks.

pub(super) struct KnownRule {
    pub signature: &'static str,
    /// It calls no other rule, so a spec can replace any one of them.
    pub body: &'static str,
    pub has_helper: bool,
}

const fn own(signature: &'static str, body: &'static str) -> KnownRule {
    KnownRule { signature, body, has_helper: false }
}

const fn twin(signature: &'static str, body: &'static str) -> KnownRule {
    KnownRule { signature, body, has_helper: true }
}

impl KnownRule {
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }
}

const PROBS_SIZE: &str = "probs ? c10::IntArrayRef({probs->size(0), probs->size(1)}) : c10::IntArrayRef()";

#[rustfmt::skip]
pub(super) const KNOWN_RULES: &[KnownRule] = &[
    own("packed_size(SymInt[] shape, int acl_dtype) -> int[]",
        "acl_dtype == ACL_FLOAT4_E2M1 || acl_dtype == ACL_FLOAT4_E1M2 ? divide_dim(shape, -1, 2)
         : acl_dtype == ACL_INT4 ? divide_dim(shape, -1, 8) : shape"),
    own("packed_dtype(int acl_dtype) -> ScalarType",
        "acl_dtype == ACL_FLOAT4_E2M1 ? at::kByte
         : acl_dtype == ACL_INT4 ? at::kInt : convert_to_scalar_type(static_cast<aclDataType>(acl_dtype))"),
    // Several of op-plugin's adapters have a private copy of this, and so do its Meta functions.
    own("is_transpose_last_two_dims(Tensor x) -> bool",
        "x.dim() >= 2 && x.dim() <= 6 && x.stride(-2) == 1 && x.stride(-1) == x.size(-2)
         && (x.size(-2) != 1 || x.size(-1) != 1)
         && map_dims(irange(x.dim() - 2), d, x.stride(d))
            == map_dims(irange(x.dim() - 2), d, multiply_integers(slice_dims(x, d + 1, x.dim())))"),
    twin("CeilDiv(SymInt value, SymInt factor) -> SymInt",
        "value >= 0 && factor > 0 ? (value + factor - 1) / factor
         : factor == 0 ? 0 : value / factor + (value % factor != 0)"),
    twin("rms_norm_npu_output_size(Tensor x, Tensor gamma) -> int[][]",
        "{x.sizes(), concat_dims(slice_dims(x, 0, x.dim() - gamma.dim()), repeat_dim(1, gamma.dim()))}"),
    twin("swiglu_backward_infershape(Tensor x, int dim) -> int[]", "replace_dim(x, dim, x.size(dim) / 2)"),
    twin("npu_gelu_mul_output_size(Tensor x) -> int[]", "replace_dim(x, -1, x.size(-1) / 2)"),
    twin("npu_gather_sparse_index_out_size(Tensor x, Tensor index) -> int[]",
        "x.dim() == 0 ? x.sizes() : concat_dims(index, drop_dim(x, 0))"),
    twin("npu_group_quant_out_size(Tensor x, ScalarType? dtype) -> int[]",
        "dtype.value_or(at::kChar) == at::kQUInt4x2 ? divide_dim(x, -1, 8) : x.sizes()"),
    twin("npu_group_quant_dst_type(ScalarType? dtype) -> ScalarType",
        "dtype.value_or(at::kChar) == at::kQUInt4x2 ? at::kInt : at::kChar"),
    twin("npu_cross_entropy_loss_loss_output_size(Tensor x, str reduction) -> int[]",
        r#"{reduction == "none" ? x.size(0) : 1}"#),
    twin("npu_cross_entropy_loss_zloss_output_size(Tensor x, str reduction, bool wanted) -> int[]",
        r#"{!wanted ? 0 : reduction == "none" ? x.size(0) : 1}"#),
    twin("npu_cross_entropy_loss_lse_for_zloss_output_size(Tensor x, float scale) -> int[]",
        "{scale != 0 ? x.size(0) : 0}"),
    twin("npu_moe_token_permute_out_size(Tensor tokens, Tensor indices, int? kept) -> int[]",
        "{kept.value_or(0) > 0 ? std::min(*kept, indices.numel()) : kept.value_or(0) + indices.numel(),
          tokens.size(1)}"),
    twin("npu_moe_token_permute_grad_out_size(Tensor tokens, Tensor grad, Tensor indices, Tensor order) -> int[]",
        "{tokens.size(0), grad.size(1)}"),
    twin("npu_moe_token_permute_grad_v2_out_size(SymInt rows, Tensor grad, Tensor order) -> int[]",
        "{rows, grad.size(1)}"),
    twin("npu_moe_token_unpermute_out_size(Tensor tokens, Tensor order, Tensor? probs) -> int[]",
        "{order.size(0) / (probs ? probs->size(1) : 1), tokens.size(-1)}"),
    twin("npu_moe_token_unpermute_grad_permuted_tokens_out_size(Tensor tokens, Tensor grad, Tensor order, \
          Tensor? probs) -> int[]",
        "{tokens.size(0), tokens.size(1)}"),
    twin("npu_moe_token_unpermute_grad_probs_out_size(Tensor tokens, Tensor grad, Tensor order, Tensor? probs) \
          -> int[]",
        PROBS_SIZE),
    twin("npu_moe_token_unpermute_grad_v2_permuted_tokens_out_size(SymInt rows, Tensor grad, Tensor order, \
          Tensor? probs) -> int[]",
        "{rows, grad.size(1)}"),
    twin("npu_moe_token_unpermute_grad_v2_probs_out_size(Tensor grad, Tensor order, Tensor? probs) -> int[]",
        PROBS_SIZE),
    twin("npu_moe_distribute_combine_teardown_out_size(Tensor x, Tensor experts) -> int[][]",
        "{{experts.size(0), x.size(1)}}"),
    twin("npu_nsa_compress_attention_infer_out_size(Tensor query, Tensor value, int heads, str layout) -> int[]",
        r#"concat_dims(slice_dims(query, 0, layout == "TND" ? 2 : 3), {value.size(2) / heads})"#),
    twin("npu_nsa_compress_attention_infer_topk_out_size(Tensor query, int heads, int blocks, str layout) -> int[]",
        r#"concat_dims(slice_dims(query, 0, layout == "TND" ? 1 : 2), {heads, blocks})"#),
];
