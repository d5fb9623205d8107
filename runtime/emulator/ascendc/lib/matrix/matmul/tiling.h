// One of CANN's names for a part of Ascend C.
#include "../../matmul_intf.h"
