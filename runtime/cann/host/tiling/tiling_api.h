// Of CANN's help for tiling functions, the host has only the questions about the chip.

#pragma once

#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
