// One of CANN's names for a part of Ascend C.
#include "../kernel_operator.h"
#ifdef OPGEN_CUBE_SIDE
#include "../calls/ceilings.h"
#endif
