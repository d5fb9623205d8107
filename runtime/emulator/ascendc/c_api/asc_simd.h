// A part of Ascend C that only a device has.
#include "../opgen_unsupported.h"

OPGEN_INTRINSICS
