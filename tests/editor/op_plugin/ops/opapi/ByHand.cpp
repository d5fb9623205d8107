namespace op_api {
at::Tensor npu_by_hand(const at::Tensor& x, at::IntArrayRef dims)
{
    return x;
}

/* 手写 🚀 */ at::Tensor npu_by_hand(const at::Tensor& x, int64_t dim)
{
    EXEC_NPU_CMD(aclnnOnlyInCpp, x, dim);
    return x;
}
}
