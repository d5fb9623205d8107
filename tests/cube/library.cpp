// The kernels of test_cube.py, as one library.
#include "mixed.asc"
#include "products.asc"
