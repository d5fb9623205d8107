// What takes the place of loops and tables in an entry. `Sizes` is a list of c10::SymInt.

#pragma once

#include <string_view>

#include <ATen/ATen.h>

namespace opgen {

template <class Result, class List, class Function>
Result mapped(const List& list, Function function)
{
    Result result;
    for (const auto& item : list) {
        result.emplace_back(function(item));
    }
    return result;
}

template <class Sizes>
Sizes irange(int64_t count)
{
    return mapped<Sizes>(c10::irange(count), [](int64_t number) { return number; });
}

template <class Sizes>
Sizes divide_dim(Sizes sizes, int64_t dim, int64_t divisor)
{
    TORCH_CHECK(divisor != 0, "division by zero");
    const auto rank = static_cast<int64_t>(sizes.size());
    TORCH_CHECK(-rank <= dim && dim < rank, "dimension ", dim, " is out of range for ", rank, " dimensions");
    c10::SymInt& size = sizes[dim < 0 ? dim + rank : dim];
    TORCH_CHECK(
        (size % divisor).sym_eq(0).expect_true(__FILE__, __LINE__), "expected a multiple of ", divisor, " (dimension ",
        dim, " is ", size, ")");
    size = size / divisor;
    return sizes;
}

inline int64_t lookup_or(
    std::string_view key, std::initializer_list<std::pair<std::string_view, int64_t>> table, int64_t otherwise)
{
    const auto found = std::find_if(table.begin(), table.end(), [&](const auto& row) { return row.first == key; });
    return found == table.end() ? otherwise : found->second;
}

}  // namespace opgen
