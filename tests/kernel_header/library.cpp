// Every test kernel for A2 and A3, in one library.
#include "pipelined.asc"
// After the above, which must do without their using-directive.
#include "blocks.asc"
#include "entry.h"
#include "faults.asc"
#include "flags.asc"
#include "layouts.asc"
#include "order.asc"
#include "values.asc"
