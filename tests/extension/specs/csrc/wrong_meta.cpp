#include "ops.h"

at::Tensor corner::wrong_meta(const at::Tensor& x)
{
    return x.clone();
}
