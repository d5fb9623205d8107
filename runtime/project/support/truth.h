// Conditions on sizes in a Meta function. A size that comes from data has no value while a graph is traced, so such a
// condition is kept undecided, and a check of it becomes an assertion in the graph.

#pragma once

#include "opgen/shapes.h"

#define OPGEN_LAZILY(...) [&] { return __VA_ARGS__; }

namespace opgen {

class Truth {
public:
    Truth(c10::SymBool value) : value_(std::move(value)) {}
    Truth(bool value) : value_(value) {}

    // To choose by it, it has to be decided.
    operator bool() const { return concrete(value_); }
    Truth operator!() const { return Truth(value_.sym_not()); }
    const c10::SymBool& value() const { return value_; }

private:
    c10::SymBool value_;
};

inline bool expect(const Truth& truth) { return truth.value().expect_true(__FILE__, __LINE__); }

inline void show(std::ostream& out, const Truth& truth)
{
    truth.value().has_hint() ? show(out, static_cast<bool>(truth)) : void(out << truth.value());
}

// As && and ||, these compute the second only if the first is not known to settle it.
template <class Second>
Truth both(const Truth& first, const Second& second)
{
    if (first.value().has_hint()) {
        return first ? Truth(second()) : Truth(false);
    }
    return first.value().sym_and(Truth(second()).value());
}

template <class Second>
Truth either(const Truth& first, const Second& second)
{
    return !both(!first, [&] { return !Truth(second()); });
}

inline Truth same_sizes(const Shape& a, const Shape& b)
{
    Truth same(a.size() == b.size());
    for (size_t dim = 0; dim < std::min(a.size(), b.size()); ++dim) {
        same = both(same, OPGEN_LAZILY(a[dim].sym_eq(b[dim])));
    }
    return same;
}

}  // namespace opgen
