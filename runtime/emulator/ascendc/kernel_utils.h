// One of CANN's names for a part of Ascend C, which projects also give to headers of their own.
#if __has_include_next(<kernel_utils.h>)
#include_next <kernel_utils.h>
#else
#include "kernel_operator.h"
#endif
