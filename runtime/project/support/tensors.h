// One view of every kind of tensor argument: a tensor, an optional, or a list of either.

#pragma once

#include <vector>

#include <ATen/ATen.h>
#include <ATen/core/function_schema.h>

namespace opgen {

using Tensors = c10::SmallVector<at::Tensor, 1>;

// An absent tensor is an undefined one, so that each keeps its place.
inline Tensors tensors_in(const at::Tensor& tensor) { return {tensor}; }
inline Tensors tensors_in(const c10::optional<at::Tensor>& tensor) { return {tensor.value_or(at::Tensor())}; }
inline Tensors tensors_in(at::TensorList list) { return {list.begin(), list.end()}; }
inline Tensors tensors_in(const c10::optional<at::TensorList>& list)
{
    return tensors_in(list.value_or(at::TensorList()));
}

template <class Item>
Tensors tensors_in(const std::vector<Item>& list)
{
    Tensors all;
    for (const Item& item : list) {
        all.append(tensors_in(item));
    }
    return all;
}

inline Tensors tensors_in(const c10::List<c10::optional<at::Tensor>>& list) { return tensors_in(list.vec()); }

// Every kind of list converts to an ITensorListRef, so this takes only one that is given as such.
template <class List, class = std::enable_if_t<std::is_same_v<List, at::ITensorListRef>>>
Tensors tensors_in(const List& list)
{
    return {list.begin(), list.end()};
}

// A saved optional tensor is an undefined one if it was absent. This makes it an optional again.
inline c10::optional<at::Tensor> if_defined(const c10::optional<at::Tensor>& tensor)
{
    return tensor && tensor->defined() ? tensor : c10::nullopt;
}

// Whether an op writes this argument of its schema, or the tensors in it.
inline bool is_written(const c10::Argument& argument)
{
    const c10::AliasInfo* const alias = argument.alias_info();
    const auto writes = [](const c10::AliasInfo& info) { return info.isWrite(); };
    return alias != nullptr &&
           (writes(*alias) || std::any_of(alias->containedTypes().begin(), alias->containedTypes().end(), writes));
}

// Where an argument's tensors may be.
enum Place { kOnNpu, kOrCpuScalar, kAnywhere };

struct Argument {
    template <class Value>
    Argument(const char* name, const Value& value, Place place = kOnNpu)
        : name(name), tensors(tensors_in(value)), place(place)
    {
    }

    const char* name;
    Tensors tensors;
    Place place;
};

}  // namespace opgen
