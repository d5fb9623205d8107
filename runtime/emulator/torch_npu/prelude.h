// Read before every source of a checkout, and precompiled. It holds the headers that nearly all of them include, and
// none that an edit of the specs changes.

#include <ATen/ATen.h>
#include <ATen/core/boxing/KernelFunction.h>
#include <ATen/native/TypeProperties.h>

// Some revisions of op-plugin use this, and count on the torch_npu of their day to have included it.
#if __has_include("torch_npu/csrc/core/npu/NPUGraphsUtils.h")
#include "torch_npu/csrc/core/npu/NPUGraphsUtils.h"
#endif

#if __has_include("op_plugin/utils/Version.h")
#include "op_plugin/utils/Version.h"
#endif
// The sources suit themselves to torch's headers by this, so it is the installed version even if the specs of another
// stand in. That takes a name for it in op-plugin's header; a name that is missing counts as 0 here.
#if OPGEN_UNLISTED_VERSION > 0
#define CURRENT_VERSION OPGEN_UNLISTED_VERSION
#else
#define CURRENT_VERSION OPGEN_SPECS_VERSION
#endif

#include "op_plugin/utils/OpAdapter.h"
#include "op_plugin/utils/op_api_common.h"
#if __has_include("op_plugin/utils/custom_functions/opapi/update_op_api_common.h")
#include "op_plugin/utils/custom_functions/opapi/update_op_api_common.h"
#endif

// Include guards keep the fork's headers from defining their macros again.
#include "fork/launches.h"
#include "fork/ops.h"
