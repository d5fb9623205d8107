#include "ops.h"

// The second result is a view, as hand-written bodies often return.
std::tuple<at::Tensor, at::Tensor> corner::both_signs(const at::Tensor& x, c10::optional<double> scale)
{
    return {x * scale.value_or(1), (x * -scale.value_or(1)).view(x.sizes())};
}
