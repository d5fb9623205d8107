// What an operator's own aclnn entry needs in order to pass its arguments on.
#pragma once

#include "acl/acl_base.h"

struct aclOpExecutor;
struct aclTensor;
struct aclScalar;
struct aclIntArray;
struct aclFloatArray;
struct aclBoolArray;
struct aclTensorList;
struct aclScalarList;

using aclnnStatus = int32_t;
constexpr aclnnStatus ACLNN_SUCCESS = 0, ACLNN_ERR_PARAM_NULLPTR = 161001, ACLNN_ERR_PARAM_INVALID = 161002;

#define ACLNN_API __attribute__((visibility("default")))
