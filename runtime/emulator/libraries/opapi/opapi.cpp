// libopapi. The kernels are one translation unit, because ATen's headers take longer than all of them.
#include <ATen/CPUGeneratorImpl.h>

#include "opapi/kernel.h"

namespace opgen_host {

#include "opapi/elementwise.inc"
#include "opapi/layers.inc"
#include "opapi/reductions.inc"
#include "opapi/tensors.inc"

}  // namespace opgen_host
