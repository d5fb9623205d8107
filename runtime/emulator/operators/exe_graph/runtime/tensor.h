#pragma once
#include "register/contexts.h"
