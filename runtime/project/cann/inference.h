// What an entry's shape rule compiles to in an operator. It is C++11, as CANN's build asks.
//
// A graph may not know a size (-1) or a rank ({-2}) until it runs. Arithmetic on such a size gives another,
// and whatever has to know more throws Unknown: a check is then passed over, and a shape is of unknown rank.

#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

// The header of ge::graphStatus has moved between releases, so each kind of node brings it in first.
#include "graph/types.h"

namespace opgen {

struct Unknown {};

struct Refusal {
    std::string message;
};

inline void require(bool condition, const std::string& message)
{
    if (!condition) {
        throw Refusal{message};
    }
}

template <class Value, class... Operands>
Value unknown(const Operands&...)
{
    throw Unknown{};
}

inline double divisor(double number)
{
    require(number != 0, "division by zero");
    return number;
}

class Size {
public:
    Size(int64_t value) : value_(value), is_known_(true) {}

    static Size of_dim(int64_t dim) { return dim < 0 ? Size() : Size(dim); }
    int64_t dim() const { return is_known_ ? value_ : -1; }
    bool is_known() const { return is_known_; }
    int64_t get() const { return is_known_ ? value_ : unknown<int64_t>(); }

    friend Size operator+(Size a, Size b)
    {
        return both(a, b) ? unless(__builtin_add_overflow(a.value_, b.value_, &a.value_), a) : Size();
    }
    friend Size operator-(Size a, Size b)
    {
        return both(a, b) ? unless(__builtin_sub_overflow(a.value_, b.value_, &a.value_), a) : Size();
    }
    friend Size operator*(Size a, Size b)
    {
        return both(a, b) ? unless(__builtin_mul_overflow(a.value_, b.value_, &a.value_), a) : Size();
    }
    friend Size operator/(Size a, Size b) { return both(a, b) ? Size(a.value_ / b.divisor_of(a)) : Size(); }
    friend Size operator%(Size a, Size b) { return both(a, b) ? Size(a.value_ % b.divisor_of(a)) : Size(); }
    friend Size operator-(Size a) { return Size(0) - a; }
    friend bool operator==(Size a, Size b) { return a.get() == b.get(); }
    friend bool operator!=(Size a, Size b) { return a.get() != b.get(); }
    friend bool operator<(Size a, Size b) { return a.get() < b.get(); }
    friend bool operator<=(Size a, Size b) { return a.get() <= b.get(); }
    friend bool operator>(Size a, Size b) { return a.get() > b.get(); }
    friend bool operator>=(Size a, Size b) { return a.get() >= b.get(); }

    static Size abs(Size a) { return a.is_known_ && a < 0 ? -a : a; }
    static Size min(Size a, Size b) { return both(a, b) ? std::min(a, b) : Size(); }
    static Size max(Size a, Size b) { return both(a, b) ? std::max(a, b) : Size(); }

private:
    Size() : value_(0), is_known_(false) {}

    static bool both(Size a, Size b) { return a.is_known_ && b.is_known_; }

    static Size unless(bool overflows, const Size& result)
    {
        require(!overflows, "integer arithmetic overflows");
        return result;
    }

    int64_t divisor_of(Size dividend) const
    {
        require(value_ != 0, "division by zero");
        require(value_ != -1 || dividend.value_ != INT64_MIN, "a division overflows");
        return value_;
    }

    int64_t value_;
    bool is_known_;
};

using Shape = std::vector<Size>;
using Dims = std::vector<int64_t>;

constexpr int64_t kUnknownRank = -2;

template <class Value>
class Maybe {
public:
    Maybe() {}
    Maybe(Value value) : held_{std::move(value)} {}

    bool has_value() const { return !held_.empty(); }

    Value value() const
    {
        require(has_value(), "an absent input is read");
        return held_[0];
    }

private:
    std::vector<Value> held_;
};

template <class List>
Size length(const List& list)
{
    return static_cast<int64_t>(list.size());
}

template <class List>
typename List::value_type item(const List& list, Size index)
{
    require(0 <= index && index < length(list), "an index is out of range");
    return list[index.get()];
}

template <class List>
typename List::value_type last_item(const List& list)
{
    return item(list, length(list) - 1);
}

inline int64_t wrap_dim(Size dim, Size rank)
{
    require(-rank <= dim && dim < rank, "a dimension is out of range");
    return (dim < 0 ? dim + rank : dim).get();
}

class Tensor {
public:
    Tensor(Dims dims, ge::DataType type) : dims_(std::move(dims)), type_(type) {}

    Shape sizes() const
    {
        Shape shape;
        for (const int64_t dim : dims_) {
            shape.push_back(dim == kUnknownRank ? unknown<Size>() : Size::of_dim(dim));
        }
        return shape;
    }

    Size dim() const { return length(sizes()); }
    Size size(Size at) const { return sizes()[wrap_dim(at, dim())]; }
    ge::DataType scalar_type() const { return type_; }
    bool defined() const { return true; }

    Size numel() const
    {
        Size product = 1;
        for (const Size size : sizes()) {
            product = product * size;
        }
        return product;
    }

private:
    Dims dims_;
    ge::DataType type_;
};

inline Shape broadcast(Shape a, Shape b)
{
    if (a.size() < b.size()) {
        a.swap(b);
    }
    for (size_t at = 0; at < b.size(); ++at) {
        Size& size = a[a.size() - b.size() + at];
        // An unknown size is either 1 or the other's.
        if (size.dim() == 1 || (!size.is_known() && b[at].dim() != 1)) {
            size = b[at];
        }
        require(!b[at].is_known() || b[at] == 1 || b[at] == size, "the shapes cannot be broadcast");
    }
    return a;
}

// No dimensions stand for all of them.
inline Shape reduce(const Shape& shape, const Shape& dims, bool keepdim)
{
    const Size rank = Size::max(length(shape), 1);
    std::vector<bool> is_reduced(rank.get(), dims.empty());
    for (const Size dim : dims) {
        is_reduced[wrap_dim(dim, rank)] = true;
    }
    Shape result;
    for (size_t at = 0; at < shape.size(); ++at) {
        if (keepdim || !is_reduced[at]) {
            result.push_back(is_reduced[at] ? 1 : shape[at]);
        }
    }
    return result;
}

inline Shape all_dims(const Tensor& tensor)
{
    Shape dims;
    while (length(dims) < tensor.dim()) {
        dims.push_back(length(dims));
    }
    return dims;
}

inline Shape concat_dims(const Shape& only) { return only; }

template <class... Shapes>
Shape concat_dims(Shape first, const Shape& second, const Shapes&... rest)
{
    first.insert(first.end(), second.begin(), second.end());
    return concat_dims(first, rest...);
}

inline Shape slice_dims(const Shape& shape, Size from, Size to)
{
    const auto place = [&](Size end) {
        return Size::min(Size::max(end < 0 ? end + length(shape) : end, 0), length(shape)).get();
    };
    return Shape(shape.begin() + place(from), shape.begin() + std::max(place(from), place(to)));
}

inline Shape drop_dim(Shape shape, Size dim)
{
    shape.erase(shape.begin() + wrap_dim(dim, length(shape)));
    return shape;
}

inline Shape replace_dim(Shape shape, Size dim, Size size)
{
    shape[wrap_dim(dim, length(shape))] = size;
    return shape;
}

inline Shape insert_dim(Shape shape, Size dim, Size size)
{
    shape.insert(shape.begin() + wrap_dim(dim, length(shape) + 1), size);
    return shape;
}

inline Shape repeat_dim(Size size, Size count) { return Shape(static_cast<size_t>(Size::max(count, 0).get()), size); }

// Only ASCII letters change, whatever the locale.
inline std::string recased(std::string text, char from, char to)
{
    for (char& letter : text) {
        letter = from <= letter && letter < from + 26 ? static_cast<char>(letter - from + to) : letter;
    }
    return text;
}

inline std::string toupper(const std::string& text) { return recased(text, 'a', 'A'); }
inline std::string tolower(const std::string& text) { return recased(text, 'A', 'a'); }

inline Size lookup(
    const std::string& what, const std::string& key, const std::vector<std::pair<std::string, int64_t>>& table)
{
    for (const auto& row : table) {
        if (row.first == key) {
            return row.second;
        }
    }
    throw Refusal{what + " cannot be " + key};
}

inline Size lookup_or(
    const std::string& key, const std::vector<std::pair<std::string, int64_t>>& table, int64_t otherwise)
{
    for (const auto& row : table) {
        if (row.first == key) {
            return row.second;
        }
    }
    return otherwise;
}

template <class List, class Function>
Shape mapped(const List& list, Function function)
{
    Shape sizes;
    for (const auto& item : list) {
        sizes.push_back(function(item));
    }
    return sizes;
}

inline Shape irange(Size count)
{
    Shape numbers;
    for (int64_t number = 0; number < count.get(); ++number) {
        numbers.push_back(number);
    }
    return numbers;
}

inline Size product(const Shape& sizes)
{
    return std::accumulate(sizes.begin(), sizes.end(), Size(1), std::multiplies<Size>());
}
inline Size sum(const Shape& sizes) { return std::accumulate(sizes.begin(), sizes.end(), Size(0)); }

inline Shape divide_dim(Shape sizes, Size dim, Size divisor)
{
    Size& size = sizes[wrap_dim(dim, length(sizes))];
    const Size rest = size % divisor;
    require(!rest.is_known() || rest == 0, "a size is not a multiple of its divisor");
    size = size / divisor;
    return sizes;
}

inline bool is_among(ge::DataType type, std::initializer_list<ge::DataType> types)
{
    return std::find(types.begin(), types.end(), type) != types.end();
}

inline bool is_floating(ge::DataType type)
{
    return is_among(type, {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_DOUBLE});
}
inline bool is_complex(ge::DataType type)
{
    return is_among(type, {ge::DT_COMPLEX32, ge::DT_COMPLEX64, ge::DT_COMPLEX128});
}
inline Size element_size(ge::DataType type) { return ge::GetSizeByDataType(type); }

inline bool is_integral(ge::DataType type, bool include_bool)
{
    return type == ge::DT_BOOL ? include_bool
                               : is_among(
                                     type, {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_UINT8,
                                            ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64});
}

// As torch does, for the real dtypes that it promotes.
inline ge::DataType promote_types(ge::DataType a, ge::DataType b)
{
    const std::vector<ge::DataType> order{ge::DT_BOOL,  ge::DT_UINT8,   ge::DT_INT8, ge::DT_INT16, ge::DT_INT32,
                                          ge::DT_INT64, ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_DOUBLE};
    const auto first = std::find(order.begin(), order.end(), a);
    const auto second = std::find(order.begin(), order.end(), b);
    const auto low = std::min(first, second);
    const auto high = std::max(first, second);
    if (a == b || high == order.end()) {
        return a == b ? a : unknown<ge::DataType>();
    }
    const bool holds_the_other =
        !(*low == ge::DT_UINT8 && *high == ge::DT_INT8) && !(*low == ge::DT_FLOAT16 && *high == ge::DT_BF16);
    return holds_the_other ? *high : *(high + 1);
}

// A tensor with no dimensions counts for less than one with some.
inline ge::DataType result_type(const Tensor& a, const Tensor& b)
{
    const bool are_peers = a.scalar_type() == b.scalar_type() || (a.dim() == 0) == (b.dim() == 0);
    return are_peers ? promote_types(a.scalar_type(), b.scalar_type()) : unknown<ge::DataType>();
}

// What every kind of node does with a rule's parts.
class Node {
public:
    template <class Condition>
    static void check(const char* message, Condition holds)
    {
        try {
            require(holds(), message);
        } catch (const Unknown&) {
        }
    }

protected:
    template <class Rule>
    static Dims dims_of(Rule shape)
    {
        try {
            Dims dims;
            for (const Size size : shape()) {
                require(!size.is_known() || size >= 0, "a size is negative");
                dims.push_back(size.dim());
            }
            return dims;
        } catch (const Unknown&) {
            return {kUnknownRank};
        }
    }
};

template <class Kind>
ge::graphStatus infer(const char* op_type, Kind node, void (*rule)(Kind&))
{
    try {
        rule(node);
        return ge::GRAPH_SUCCESS;
    } catch (const Refusal& refusal) {
        std::fprintf(stderr, "%s: %s\n", op_type, refusal.message.c_str());
    } catch (const Unknown&) {
        std::fprintf(stderr, "%s: a dtype depends on something that the graph does not say\n", op_type);
    }
    return ge::GRAPH_FAILED;
}

}  // namespace opgen
