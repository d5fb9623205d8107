// The key under which CANN keeps a planned launch: all that the plan depends on, which is every argument but the
// addresses of tensors. torch_npu holds the key, for each thread, and tells CANN those addresses.

#pragma once

#include <type_traits>

#include <ATen/ATen.h>

#include "opgen/operands.h"

namespace opgen::cache_key {

// Nothing can be read through a pointer that is no string, such as a descriptor that the caller made.
template <class Value>
constexpr bool can_hold = !std::is_pointer_v<std::decay_t<Value>> || std::is_convertible_v<Value, const char*>;

template <class Value, class = void>
constexpr bool wraps_tensor = false;

template <class Value>
constexpr bool wraps_tensor<Value, std::void_t<decltype(Value::tensor_)>> = true;

template <class Value, class = void>
constexpr bool wraps_tensors = false;

template <class Value>
constexpr bool wraps_tensors<Value, std::void_t<decltype(Value::tensor_list_)>> = true;

void add_bytes(const void* bytes, size_t count);
void add_text(const char* text);
void add(const at::Tensor& tensor);
void add(const at::Scalar& scalar);
void add(const c10::SymInt& size);

template <class Value>
void add(const Value& value)
{
    if constexpr (std::is_convertible_v<Value, const char*>) {
        add_text(value);
    } else if constexpr (std::is_scalar_v<Value>) {
        add_bytes(&value, sizeof value);
    } else if constexpr (std::is_base_of_v<at::Tensor, Value>) {
        add(static_cast<const at::Tensor&>(value));
    } else if constexpr (is_optional<Value>) {
        add(value.has_value());
        if (value.has_value()) {
            add(*value);
        }
    } else if constexpr (wraps_tensor<Value>) {
        add(value.tensor_);
        add(value.dtype);
    } else if constexpr (wraps_tensors<Value>) {
        add(value.tensor_list_);
        add(value.dtype);
    } else {
        add(value.size());
        for (const typename Value::value_type& item : value) {
            add(item);
        }
    }
}

}  // namespace opgen::cache_key
