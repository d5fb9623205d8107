#include "op_plugin/utils/Rows.h"

namespace op_infer {

const int64_t ROW_DIM = -1;

}  // namespace op_infer
