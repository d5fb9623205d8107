//! Finds the signatures of the `__global__` functions in an Ascend C source.
