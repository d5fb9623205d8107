// The newer name of CANN's log.
#include "toolchain/slog.h"
