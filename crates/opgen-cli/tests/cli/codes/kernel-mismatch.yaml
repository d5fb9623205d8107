all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, float gain=1.0) -> Tensor
    op_api: all_version
    gen_opapi:
      out:
        size: x
        dtype: x
      exec: aclnnGain, x, gain, out
#> cann/aclnn_gain.h
aclnnStatus aclnnGainGetWorkspaceSize(const aclTensor* x, float gain, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
