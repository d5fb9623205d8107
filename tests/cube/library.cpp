// The kernels of test_cube.py, as one library.
#include "../../bench/host_kernel/kernels/product.asc"
#include "mixed.asc"
#include "products.asc"

TYPED(__cube__, queued) { squares(x, y, z, 512); }
