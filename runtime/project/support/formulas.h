// The types and helpers that the text of a formula relies on.

#pragma once

#include <vector>

#include <ATen/ATen.h>

#include "opgen/shapes.h"
#include "opgen/tensors.h"

namespace opgen {

// A formula's `/`. Only integers raise, since 1.0 / n may well be infinite for an empty tensor.
template <class A, class B>
auto ratio(const A& a, const B& b)
{
    if constexpr (std::is_floating_point_v<A> || std::is_floating_point_v<B>) {
        return a / b;
    } else {
        return divide(a, b);
    }
}

// A saved `Tensor[]?`. It is empty if it was absent, but it can also be given and empty.
struct OptionalTensors : std::vector<at::Tensor> {
    bool is_given;
};

// Joins the functions that restore the two parts of a `Tensor[]?`.
template <class Tensors, class Flag>
auto with_presence(Tensors tensors, Flag is_given)
{
    return [=](const auto& step) { return OptionalTensors{tensors(step), is_given(step)}; };
}

inline c10::optional<at::TensorList> if_given(const OptionalTensors& tensors)
{
    return tensors.is_given ? c10::optional<at::TensorList>(tensors) : c10::nullopt;
}

// OptionalArrayRef lacks some of what an optional can do, such as a comparison with nullopt.
template <class Item>
c10::optional<at::ArrayRef<Item>> optional_view(c10::OptionalArrayRef<Item> items)
{
    return items ? c10::make_optional(*items) : c10::nullopt;
}

// A list of integers, or none, made from any kind of list and passed on as any kind. Sizes stay
// symbolic unless a plain list is asked for.
class Sizes {
public:
    // As for ATen's optional lists, `{}` is none.
    Sizes() : present_(false) {}
    Sizes(c10::nullopt_t) : present_(false) {}
    Sizes(std::initializer_list<c10::SymInt> sizes) : symbolic_(sizes) {}
    Sizes(const c10::SymInt& only) : symbolic_{only} {}
    Sizes(int64_t only) : symbolic_{only} {}

    template <class List, class = std::enable_if_t<std::is_convertible_v<const List&, Shape>>>
    Sizes(const List& sizes) : symbolic_(sizes)
    {
    }

    template <class Item>
    Sizes(const c10::OptionalArrayRef<Item>& sizes)
        : symbolic_(sizes.value_or(at::ArrayRef<Item>())), present_(sizes.has_value())
    {
    }

    template <class Item>
    Sizes(const c10::optional<at::ArrayRef<Item>>& sizes) : Sizes(c10::OptionalArrayRef<Item>(sizes))
    {
    }

    operator c10::SymIntArrayRef() const { return symbolic_; }

    operator at::IntArrayRef() const
    {
        if (plain_.size() != symbolic_.size()) {
            for (const c10::SymInt& size : symbolic_) {
                plain_.push_back(size.guard_int(__FILE__, __LINE__));
            }
        }
        return plain_;
    }

    template <class Item>
    c10::OptionalArrayRef<Item> optional() const
    {
        const at::ArrayRef<Item> items = *this;
        return present_ ? c10::OptionalArrayRef<Item>(items) : c10::OptionalArrayRef<Item>();
    }

private:
    Shape symbolic_;
    bool present_ = true;
    mutable std::vector<int64_t> plain_;
};

// What is kept of a tensor whose values no formula reads.
class Geometry {
public:
    explicit Geometry(const at::Tensor& tensor) : defined_(tensor.defined())
    {
        if (defined_) {
            sizes_ = tensor.sym_sizes();
            numel_ = tensor.sym_numel();
            options_ = tensor.options();
        }
    }

    c10::SymIntArrayRef sym_sizes() const { return sizes_; }
    at::IntArrayRef sizes() const { return sizes_; }
    c10::SymInt sym_size(int64_t at) const { return sym_sizes()[wrap_dim(at, dim())]; }
    int64_t size(int64_t at) const { return sym_size(at).guard_int(__FILE__, __LINE__); }
    c10::SymInt sym_numel() const { return numel_; }
    int64_t numel() const { return numel_.guard_int(__FILE__, __LINE__); }
    int64_t dim() const { return length(sym_sizes()); }
    at::ScalarType scalar_type() const { return dtype().toScalarType(); }
    caffe2::TypeMeta dtype() const { return options_.dtype(); }
    at::Device device() const { return options_.device(); }
    at::TensorOptions options() const { return options_; }
    bool defined() const { return defined_; }

private:
    bool defined_;
    Sizes sizes_;
    c10::SymInt numel_;
    at::TensorOptions options_;
};

// The few helpers of PyTorch's own formulas that op-plugin's use.
namespace formulas {

inline at::Tensor maybe_multiply(const at::Tensor& tensor, const at::Scalar& factor)
{
    return !factor.isSymbolic() && factor.equal(1) ? tensor : tensor * factor;
}

inline bool isDifferentiableType(at::ScalarType dtype) { return at::isFloatingType(dtype) || at::isComplexType(dtype); }

[[noreturn]] inline at::Tensor not_implemented(const char* what, const char* reason = "")
{
    C10_THROW_ERROR(NotImplementedError, c10::str("the derivative for ", what, " is not implemented. ", reason));
}

}  // namespace formulas
}  // namespace opgen
