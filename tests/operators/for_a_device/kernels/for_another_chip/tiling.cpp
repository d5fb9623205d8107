#include "register/op_def_registry.h"

ge::graphStatus TileForAnotherChip(gert::TilingContext* context) { return context->SetBlockDim(1); }
