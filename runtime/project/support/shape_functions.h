// What opgen's shape functions and lookup tables compile to. Sizes are c10::SymInt throughout, so the same code serves
// real tensors and symbolic ones.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <ATen/ATen.h>
#include <ATen/ExpandUtils.h>
#include <ATen/native/TypeProperties.h>
#include <c10/core/SymFloat.h>

#include "operands.h"
#include "results.h"

namespace opgen {

// A list of sizes, made from any of the list types that an adapter meets.
class Shape : public c10::SmallVector<c10::SymInt, 8> {
public:
    Shape() = default;

    Shape(std::initializer_list<c10::SymInt> sizes) { append(sizes.begin(), sizes.end()); }

    template <class List, class = decltype(c10::SymInt(*std::declval<const List&>().begin()))>
    Shape(const List& sizes)
    {
        for (const auto& size : sizes) {
            emplace_back(size);
        }
    }

    bool operator==(const Shape& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }
    bool operator!=(const Shape& other) const { return !(*this == other); }
};

// An adapter runs on real tensors, whose sizes are all plain numbers.
inline int64_t concrete(const c10::SymInt& size) { return size.expect_int(); }
inline int64_t concrete(int64_t size) { return size; }
inline int64_t concrete(int size) { return size; }
inline double concrete(const c10::SymFloat& number) { return number.expect_float(); }
inline double concrete(double number) { return number; }

inline c10::SmallVector<int64_t, 8> concrete(const Shape& shape)
{
    c10::SmallVector<int64_t, 8> sizes;
    for (const auto& size : shape) {
        sizes.push_back(size.expect_int());
    }
    return sizes;
}

inline std::vector<c10::SmallVector<int64_t, 8>> concrete(const std::vector<Shape>& shapes)
{
    std::vector<c10::SmallVector<int64_t, 8>> all;
    for (const auto& shape : shapes) {
        all.push_back(concrete(shape));
    }
    return all;
}

// A local of a spec has whatever type its expression gave it.
template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
int64_t plain(Integer number)
{
    return static_cast<int64_t>(number);
}

inline c10::SymInt plain(const c10::SymInt& size) { return size; }
inline at::ScalarType plain(at::ScalarType dtype) { return dtype; }
inline at::ScalarType plain(caffe2::TypeMeta dtype) { return dtype.toScalarType(); }

template <class Number>
Number abs(const Number& number)
{
    if constexpr (!std::is_arithmetic_v<Number>) {
        if (!number.has_hint()) {
            return number.max(Number(0) - number);
        }
    }
    return number < Number(0) ? minus(Number(0), number) : number;
}

// These two leave the choice to run time for symbolic sizes, where a comparison would add a guard.
template <class Number>
Number min(const Number& a, const Number& b)
{
    if constexpr (std::is_arithmetic_v<Number>) {
        return std::min(a, b);
    } else {
        return a.min(b);
    }
}

template <class Number>
Number max(const Number& a, const Number& b)
{
    if constexpr (std::is_arithmetic_v<Number>) {
        return std::max(a, b);
    } else {
        return a.max(b);
    }
}

// Division that rounds toward zero, as it does on int64_t. On a symbolic size, / rounds down.
inline c10::SymInt quotient(const c10::SymInt& a, const c10::SymInt& b)
{
    if (!a.has_hint()) {
        const c10::SymInt by = abs(divisor(b));
        const c10::SymInt rounded = a.max(0) / by - (-a).max(0) / by;
        return b < 0 ? -rounded : rounded;
    }
    const c10::SymInt magnitude = abs(a) / abs(divisor(b));
    return (a < 0) == (b < 0) ? magnitude : -magnitude;
}

inline c10::SymInt remainder(const c10::SymInt& a, const c10::SymInt& b) { return a - quotient(a, b) * b; }

inline c10::SymFloat to_float(const c10::SymInt& size) { return static_cast<c10::SymFloat>(size); }

inline c10::SymInt floor_to_int(const c10::SymFloat& number)
{
    if (number.is_symbolic()) {
        return c10::SymInt(number.toSymNodeImpl()->floor());
    }
    return static_cast<int64_t>(std::floor(number.as_float_unchecked()));
}

inline c10::SymInt ceil_to_int(const c10::SymFloat& number) { return -floor_to_int(c10::SymFloat(0.0) - number); }

inline c10::SymInt to_int(const c10::SymFloat& number)
{
    if (!number.has_hint()) {
        return floor_to_int(number).max(0) + ceil_to_int(number).min(0);
    }
    return number < 0.0 ? ceil_to_int(number) : floor_to_int(number);
}

inline c10::SymFloat floor(const c10::SymFloat& number) { return to_float(floor_to_int(number)); }
inline c10::SymFloat ceil(const c10::SymFloat& number) { return to_float(ceil_to_int(number)); }

template <class Item, class List>
std::vector<Item> copy_of(const List& list)
{
    return std::vector<Item>(list.begin(), list.end());
}

template <class List>
int64_t length(const List& list)
{
    return static_cast<int64_t>(list.size());
}

template <class List>
typename List::value_type item(const List& list, int64_t index)
{
    check_index(index, length(list));
    return *std::next(list.begin(), index);
}

template <class List>
typename List::value_type last_item(const List& list)
{
    return item(list, length(list) - 1);
}

inline int64_t wrap_dim(int64_t dim, int64_t rank)
{
    TORCH_CHECK(-rank <= dim && dim < rank, "dimension ", dim, " is out of range for ", rank, " dimensions");
    return dim < 0 ? dim + rank : dim;
}

// As in ATen's ops, a size that comes from data is taken not to be 1, and is checked when the graph runs.
inline Shape broadcast(const Shape& a, const Shape& b)
{
    Shape result = a.size() < b.size() ? b : a;
    for (size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
        const c10::SymInt &first = a[a.size() - back], &second = b[b.size() - back];
        const bool is_second = is_known(first.sym_eq(1));
        TORCH_CHECK(
            is_second || is_known(second.sym_eq(1)) || first.sym_eq(second).expect_true(__FILE__, __LINE__),
            "The size of tensor a (", first, ") must match the size of tensor b (", second,
            ") at non-singleton dimension ", result.size() - back);
        result[result.size() - back] = is_second ? second : first;
    }
    return result;
}

// No dimensions stand for all of them.
inline Shape reduce(const Shape& shape, const Shape& dims, bool keepdim)
{
    const int64_t rank = std::max<int64_t>(length(shape), 1);
    std::vector<bool> reduced(rank, dims.empty());
    for (const int64_t dim : concrete(dims)) {
        reduced[wrap_dim(dim, rank)] = true;
    }
    Shape result;
    for (int64_t dim = 0; dim < length(shape); ++dim) {
        if (keepdim || !reduced[dim]) {
            result.push_back(reduced[dim] ? 1 : shape[dim]);
        }
    }
    return result;
}

inline Shape all_dims(const at::Tensor& tensor)
{
    Shape dims;
    for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
        dims.push_back(dim);
    }
    return dims;
}

template <class... Lists>
Shape concat_dims(const Lists&... lists)
{
    Shape result;
    (result.append(Shape(lists)), ...);
    return result;
}

// As a Python slice: negative ends count from the back, and both are clamped.
inline Shape slice_dims(const Shape& shape, int64_t from, int64_t to)
{
    const auto place = [&](int64_t end) {
        return std::clamp<int64_t>(end < 0 ? end + length(shape) : end, 0, length(shape));
    };
    Shape result;
    result.append(shape.begin() + place(from), shape.begin() + std::max(place(from), place(to)));
    return result;
}

inline Shape drop_dim(Shape shape, int64_t dim)
{
    shape.erase(shape.begin() + wrap_dim(dim, length(shape)));
    return shape;
}

inline Shape replace_dim(Shape shape, int64_t dim, const c10::SymInt& size)
{
    shape[wrap_dim(dim, length(shape))] = size;
    return shape;
}

inline Shape insert_dim(Shape shape, int64_t dim, const c10::SymInt& size)
{
    shape.insert(shape.begin() + wrap_dim(dim, length(shape) + 1), size);
    return shape;
}

inline Shape repeat_dim(const c10::SymInt& size, int64_t count)
{
    Shape shape;
    shape.append(std::max<int64_t>(count, 0), size);
    return shape;
}

inline std::string_view text(const char* characters) { return characters; }

template <class String, class = decltype(std::declval<const String&>().data())>
std::string_view text(const String& string)
{
    return {string.data(), string.size()};
}

inline int64_t lookup(
    const char* what, std::string_view key, std::initializer_list<std::pair<std::string_view, int64_t>> table)
{
    const auto choices = [&] {
        std::string words;
        for (const auto& row : table) {
            words.append(words.empty() ? "" : ", ").append(row.first);
        }
        return words;
    };
    const auto found = std::find_if(table.begin(), table.end(), [&](const auto& row) { return row.first == key; });
    TORCH_CHECK(found != table.end(), what, " has to be one of ", choices(), ", but is ", std::string(key));
    return found->second;
}

}  // namespace opgen
