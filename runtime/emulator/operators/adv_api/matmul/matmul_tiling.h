// One of CANN's names for the tiling of products.
#include "tiling/matmul_tiling.h"
