// The emulator needs this header even where the project has no copy, because it launches no kernel directly.
#include "../../../project/support/memory.h"
