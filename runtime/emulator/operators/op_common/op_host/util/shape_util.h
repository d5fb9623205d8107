// A size of -1 is one that a graph does not know, and a shape of {-2} has no known rank.

#pragma once

#include "register/contexts.h"

namespace Ops::Base {

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{-2}; }
inline bool IsUnknownShape(const gert::Shape& shape) { return std::count(shape.dims.begin(), shape.dims.end(), -1); }
inline void SetUnknownRank(gert::Shape& shape) { shape = {-2}; }
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) { shape.dims.assign(rank, -1); }

}  // namespace Ops::Base
