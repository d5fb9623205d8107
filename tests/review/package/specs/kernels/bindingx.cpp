#include "width.h"

TORCH_LIBRARY_IMPL(reviewed, PrivateUse1, m) { m.impl("copied", &copiedx); }
