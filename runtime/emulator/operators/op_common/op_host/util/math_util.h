// Rounding for tiling functions. As in CANN, a divisor of 0 is no error.

#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace Ops::Base {

template <class T>
using Whole = std::enable_if_t<std::is_integral_v<T>, T>;

template <class T>
Whole<T> FloorDiv(T value, T divisor)
{
    return divisor ? value / divisor : value;
}

template <class T>
Whole<T> CeilDiv(T value, T divisor)
{
    return FloorDiv(value, divisor) + (divisor && value % divisor && (value > 0) == (divisor > 0));
}

template <class T>
Whole<T> FloorAlign(T value, T unit)
{
    return FloorDiv(value, unit) * unit;
}

template <class T>
Whole<T> CeilAlign(T value, T unit)
{
    return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
