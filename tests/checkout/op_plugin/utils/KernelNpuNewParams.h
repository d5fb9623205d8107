// op_api_common.h includes a header of this name, so generated adapters see what it declares. The headers of
// op_plugin/utils that this fork lacks are the installed torch_npu's.

#pragma once

#include "op_plugin/utils/Rows.h"
