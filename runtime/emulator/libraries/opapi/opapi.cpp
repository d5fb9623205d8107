// libopapi. The kernels are one translation unit, because ATen's headers take longer than all of them.
// The build includes the header of each ATen function that is named in this folder.
#include <ATen/CPUGeneratorImpl.h>

#include "opapi/kernel.h"

namespace opgen_host {

#include "opapi/elementwise.inc"
#include "opapi/layers.inc"
#include "opapi/reductions.inc"
#include "opapi/tensors.inc"

}  // namespace opgen_host
