// What most tiling functions of CANN's operator repositories start with.

#pragma once

#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

inline bool IsRegbaseSocVersion(const void*) { return opgen::host::kIs950; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape one_element{1};
    return shape.IsScalar() ? one_element : shape;
}

}  // namespace Ops::Base
