#pragma once
#include "toolchain/slog.h"
