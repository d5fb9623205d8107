// An aclnn entry of the operator's own, around the one that CANN makes.

#include "aclnn/aclnn_base.h"

extern "C" {

aclnnStatus aclnnInnerBoundedGetWorkspaceSize(const aclTensor*, double, const aclTensor*, uint64_t*, aclOpExecutor**);
aclnnStatus aclnnInnerBounded(void*, uint64_t, aclOpExecutor*, aclrtStream);

aclnnStatus aclnnBoundedGetWorkspaceSize(
    const aclTensor* x, double limit, const aclTensor* y, uint64_t* size, aclOpExecutor** executor)
{
    return limit < 0 ? ACLNN_ERR_PARAM_INVALID : aclnnInnerBoundedGetWorkspaceSize(x, limit, y, size, executor);
}

aclnnStatus aclnnBounded(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream)
{
    return aclnnInnerBounded(workspace, size, executor, stream);
}
}
