namespace acl_op {
at::Tensor npu_by_hand(const at::Tensor& x, int64_t dim)
{
    return x;
}
}
