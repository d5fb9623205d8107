// One of CANN's names for a part of the contexts.
#include "register/contexts.h"
