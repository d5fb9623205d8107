// What stands around an author's text in an adapter: guards that raise where the text would crash, and
// conversions to what a kernel reads. Each keeps the type of what it stands for, and checks only the
// types that it knows.

#pragma once

#include <limits>
#include <numeric>
#include <sstream>
#include <type_traits>
#include <utility>

#include <ATen/ATen.h>

#include "copies.h"
#include "lists.h"

namespace opgen {

inline bool concrete(const c10::SymBool& flag) { return flag.guard_bool(__FILE__, __LINE__); }
inline bool concrete(bool flag) { return flag; }

// False also where it depends on a size that comes from data, which has no value while a graph is traced.
inline bool is_known(const c10::SymBool& flag) { return flag.has_hint() && concrete(flag); }

// On a symbolic number, this adds no guard, and is checked when the graph runs.
template <class Number>
Number divisor(const Number& number)
{
    if constexpr (std::is_arithmetic_v<Number>) {
        TORCH_CHECK(number != 0, "division by zero");
    } else {
        TORCH_CHECK(number.sym_ne(Number(0)).expect_true(__FILE__, __LINE__), "division by zero");
    }
    return number;
}

inline void check_index(int64_t index, int64_t length)
{
    TORCH_CHECK(0 <= index && index < length, "index ", index, " is out of range for ", length, " items");
}

template <class Value, class = void>
constexpr bool is_list = false;

template <class Value>
constexpr bool is_list<Value, std::void_t<decltype(std::declval<Value>().begin() + std::declval<Value>().size())>> =
    true;

template <class Value, class = void>
constexpr bool is_optional = false;

template <class Value>
constexpr bool is_optional<Value, std::void_t<decltype(std::declval<Value>().has_value())>> = true;

template <class Value>
constexpr bool is_number = std::is_arithmetic_v<Value> || std::is_same_v<Value, c10::SymInt>;

// The operand of a cast to `int`.
template <class Value>
Value within_int(Value value)
{
    if constexpr (std::is_arithmetic_v<Value>) {
        const double number = static_cast<double>(value);
        TORCH_CHECK(number > INT32_MIN - 1.0 && number < INT32_MAX + 1.0, value, " does not fit in an int");
    }
    return value;
}

// The processor traps on the one quotient that overflows, as it does on a zero.
template <class A, class B>
void check_division([[maybe_unused]] const A& a, const B& b)
{
    divisor(b);
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B> && std::is_signed_v<B>) {
        using Quotient = decltype(a / b);
        TORCH_CHECK(
            std::is_unsigned_v<Quotient> || b != -1 || a != std::numeric_limits<Quotient>::min(),
            "a division overflows");
    }
}

template <class A, class B>
auto divide(const A& a, const B& b)
{
    if constexpr (is_number<A> && is_number<B>) {
        check_division(a, b);
    }
    return a / b;
}

template <class A, class B>
auto modulo(const A& a, const B& b)
{
    if constexpr (is_number<A> && is_number<B>) {
        check_division(a, b);
    }
    return a % b;
}

// `overflows` is one of the compiler's checked operations. A symbolic size has no limit.
template <class A, class B, class Operation>
void check_overflow([[maybe_unused]] const A& a, [[maybe_unused]] const B& b, [[maybe_unused]] Operation overflows)
{
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
        decltype(a + b) result;
        TORCH_CHECK(
            std::is_unsigned_v<decltype(result)> || !overflows(+a, +b, &result), "integer arithmetic on ", +a, " and ",
            +b, " overflows");
    } else if constexpr (is_number<A> && is_number<B> && !std::is_floating_point_v<A> && !std::is_floating_point_v<B>) {
        const auto first = c10::SymInt(a).maybe_as_int(), second = c10::SymInt(b).maybe_as_int();
        if (first && second) {
            check_overflow(*first, *second, overflows);
        }
    }
}

template <class A, class B>
auto plus(const A& a, const B& b)
{
    check_overflow(a, b, [](auto x, auto y, auto* result) { return __builtin_add_overflow(x, y, result); });
    return a + b;
}

template <class A, class B>
auto minus(const A& a, const B& b)
{
    check_overflow(a, b, [](auto x, auto y, auto* result) { return __builtin_sub_overflow(x, y, result); });
    return a - b;
}

template <class A, class B>
auto times(const A& a, const B& b)
{
    check_overflow(a, b, [](auto x, auto y, auto* result) { return __builtin_mul_overflow(x, y, result); });
    return a * b;
}

// The operand of a negation or of `abs`.
template <class Value>
const Value& negatable(const Value& value)
{
    if constexpr (is_number<Value>) {
        minus(0, value);
    }
    return value;
}

// The operand of `++` or `--`.
template <int Step, class Target>
Target&& steppable(Target&& target)
{
    if constexpr (is_number<std::decay_t<Target>>) {
        plus(target, Step);
    }
    return std::forward<Target>(target);
}

// `target += b` and its like.
template <char Operator, class Target, class B>
decltype(auto) update(Target&& target, const B& b)
{
    using A = std::decay_t<Target>;
    if constexpr (!is_number<A> || !is_number<B> || std::is_floating_point_v<A> || std::is_floating_point_v<B>) {
    } else if constexpr (Operator == '/' || Operator == '%') {
        check_division(target, b);
    } else {
        Operator == '+' ? plus(target, b) : Operator == '-' ? minus(target, b) : times(target, b);
    }
    if constexpr (Operator == '+') {
        return target += b;
    } else if constexpr (Operator == '-') {
        return target -= b;
    } else if constexpr (Operator == '*') {
        return target *= b;
    } else if constexpr (Operator == '/') {
        return target /= b;
    } else {
        return target %= b;
    }
}

template <class Iterator>
using TotalOf =
    std::conditional_t<std::is_integral_v<typename std::iterator_traits<Iterator>::value_type>, int64_t, c10::SymInt>;

// These two take what c10::multiply_integers and c10::sum_integers do: a list, or a pair of iterators.
template <class Iterator>
auto product(Iterator first, Iterator last)
{
    using Total = TotalOf<Iterator>;
    return std::accumulate(first, last, Total(1), [](const Total& a, const Total& b) { return times(a, b); });
}

template <class Iterator>
auto sum(Iterator first, Iterator last)
{
    using Total = TotalOf<Iterator>;
    return std::accumulate(first, last, Total(0), [](const Total& a, const Total& b) { return plus(a, b); });
}

template <class List>
auto product(const List& list)
{
    return opgen::product(list.begin(), list.end());
}

template <class List>
auto sum(const List& list)
{
    return opgen::sum(list.begin(), list.end());
}

template <class List, class Index>
decltype(auto) element(List&& list, const Index& index)
{
    if constexpr (is_list<List>) {
        check_index(static_cast<int64_t>(index), static_cast<int64_t>(list.size()));
    }
    return list[index];
}

template <class List>
List&& nonempty(List&& list)
{
    if constexpr (is_list<List>) {
        check_index(0, static_cast<int64_t>(list.size()));
    }
    return std::forward<List>(list);
}

template <class Optional>
Optional&& present(Optional&& optional)
{
    if constexpr (is_optional<Optional>) {
        TORCH_CHECK(optional.has_value(), "the value of an optional argument is needed, but it is None");
    }
    return std::forward<Optional>(optional);
}

// What stands for a list of tensors where only a device or an overlap is asked about.
inline at::Tensor first_tensor(at::TensorList tensors)
{
    return tensors.empty() ? at::empty({0}, at::device(at::kPrivateUse1)) : tensors.front();
}

// A wrapper refers to a tensor, which an optional may not hold.
inline at::Tensor or_undefined(const c10::optional<at::Tensor>& tensor) { return tensor.value_or(at::Tensor()); }

template <class Code, std::enable_if_t<std::is_enum_v<Code>, int> = 0>
int64_t plain(Code code)
{
    return static_cast<int64_t>(code);
}

// As Python's `torch` calls it.
inline std::string python_name(at::ScalarType dtype)
{
    constexpr const char* kOldest[] = {"uint8",   "int8",    "int16",     "int32",     "int64",     "float16",
                                       "float32", "float64", "complex32", "complex64", "complex128"};
    const auto code = static_cast<size_t>(dtype);
    std::string name = code < std::size(kOldest) ? kOldest[code] : c10::toString(dtype);
    std::transform(name.begin(), name.end(), name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return name;
}

// Meta in Python shows a value in the same words.
template <class Value>
void show(std::ostream& out, const Value& value)
{
    if constexpr (std::is_same_v<Value, at::Tensor>) {
        value.defined() ? out << python_name(value.scalar_type()) << value.sym_sizes() : out << "None";
    } else if constexpr (std::is_same_v<Value, at::ScalarType>) {
        out << python_name(value);
    } else if constexpr (std::is_same_v<Value, bool>) {
        out << (value ? "True" : "False");
    } else if constexpr (is_optional<Value>) {
        value.has_value() ? show(out, *value) : void(out << "None");
    } else if constexpr (std::is_same_v<Value, std::string_view> || std::is_same_v<Value, c10::string_view>) {
        out << '\'' << value << '\'';
    } else if constexpr (is_list<Value>) {
        out << '[' << c10::Join(", ", value) << ']';
    } else {
        out << value;
    }
}

// For a failed check: what it read, given as each text and then its value.
template <class... Parts>
std::string shown(const Parts&... parts)
{
    std::ostringstream out;
    int position = 0;
    const auto add = [&](const auto& part) {
        out << (position == 0 ? " (" : position % 2 == 0 ? ", " : " is ");
        ++position;
        show(out, part);
    };
    (add(parts), ...);
    return out.str() + ")";
}

// A kernel is called through an untyped pointer, so nothing else would extend a narrow integer to its int64_t.
template <class Value>
auto widened(Value value)
{
    if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool> && sizeof(Value) < sizeof(int64_t)) {
        return static_cast<int64_t>(value);
    } else {
        return value;
    }
}

// Any list in the one layout that an ArrayRef can view. An absent list is empty, and an absent tensor undefined.
template <class Item, class List>
c10::SmallVector<Item, 8> items(const List& list)
{
    if constexpr (is_optional<List>) {
        return list.has_value() ? items<Item>(*list) : c10::SmallVector<Item, 8>();
    } else {
        c10::SmallVector<Item, 8> all;
        for (auto place = list.begin(); place != list.end(); ++place) {
            const typename List::value_type item = *place;
            if constexpr (is_optional<decltype(item)>) {
                all.push_back(item.value_or(Item()));
            } else {
                all.push_back(item);
            }
        }
        return all;
    }
}

}  // namespace opgen
