// Projects include this beside log.h. The host has no use for its codes.
#pragma once
