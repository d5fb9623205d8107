// The parameter types that kernels are written with, and how each is made from what the C caller passes.
//
// `Argument<T>::keep` checks the C value and copies it. `open` makes a T of that copy: over device memory
// for the real run, or over made-up data for the rehearsal (see kernel.h).
#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>

#include <map>
#include <optional>
#include <stdexcept>

#include "acl/runtime.h"
#include "nnopbase/handles.h"

namespace opgen_host {

using at::Scalar;
using at::ScalarType;
using at::Tensor;
using Tensors = std::vector<Tensor>;
using Ints = std::vector<int64_t>;
using Bools = std::vector<bool>;
template <class T>
using Maybe = std::optional<T>;

// A tensor of positions. It is rehearsed with zeros, which are in range; others with ones, which divide.
struct Index : Tensor {};
using Indices = std::vector<Index>;

// A tensor that the kernel writes, and may read first.
struct Out : Tensor {
    // Null in a rehearsal.
    std::shared_ptr<Ints> result_sizes;
};

struct NullArgument : std::runtime_error {
    NullArgument() : std::runtime_error("is null") {}
};

using Moves = std::map<void*, void*>;

// While it lives, the tensors that this thread opens are at other addresses than they were planned with.
class Moving {
public:
    explicit Moving(const Moves& moves) { current_ = &moves; }
    ~Moving() { current_ = nullptr; }

    static void* address_of(void* planned)
    {
        return current_ && current_->count(planned) ? current_->at(planned) : planned;
    }

private:
    static inline thread_local const Moves* current_ = nullptr;
};

template <class T>
const T& required(const T* handle)
{
    if (!handle) throw NullArgument();
    return *handle;
}

inline ScalarType scalar_type(DataType type)
{
    const int code = static_cast<int>(type);
    const auto* const known = opgen::acl_dtype(code);
    TORCH_CHECK(known && known->scalar_type >= 0, "has the unsupported aclDataType ", code);
    return static_cast<ScalarType>(known->scalar_type);
}

// Numbers and flags.
template <class T>
struct Argument {
    using Raw = T;
    static T keep(Raw value) { return value; }
    static T open(T value, bool) { return value; }
};

// For the types that are kept as the kernel takes them.
template <class T, class From>
struct Value {
    using Raw = From;
    static T open(const T& value, bool) { return value; }
};

template <class T>
struct Argument<std::vector<T>> : Value<std::vector<T>, const std::vector<T>*> {
    static std::vector<T> keep(const std::vector<T>* values) { return required(values); }
};

template <>
struct Argument<std::string> : Value<std::string, const char*> {
    static std::string keep(Raw text) { return &required(text); }
};

template <>
struct Argument<ScalarType> : Value<ScalarType, DataType> {
    static ScalarType keep(Raw type) { return scalar_type(type); }
};

template <>
struct Argument<Scalar> : Value<Scalar, const ScalarHandle*> {
    static Scalar keep(Raw handle)
    {
        ScalarHandle scalar = required(handle);
        return at::from_blob(scalar.bytes, {}, scalar_type(scalar.type)).item();
    }
};

template <>
struct Argument<Tensor> {
    using Raw = const TensorHandle*;

    static TensorHandle keep(Raw handle)
    {
        const TensorHandle& tensor = required(handle);
        const size_t item_size = c10::elementSize(scalar_type(tensor.type));
        // NCHW, NHWC, ND, NCDHW and NCL: the formats that sizes and strides describe.
        constexpr int plain[] = {0, 1, 2, 30, 47};
        TORCH_CHECK(
            std::count(std::begin(plain), std::end(plain), tensor.format), "has the private format ", tensor.format);
        int64_t last = tensor.offset;
        for (size_t axis = 0; axis < tensor.sizes.size(); ++axis) {
            if (tensor.sizes[axis] == 0) return tensor;
            TORCH_CHECK(tensor.sizes[axis] > 0 && tensor.strides[axis] >= 0, "has a negative size or stride");
            last += (tensor.sizes[axis] - 1) * tensor.strides[axis];
        }
        TORCH_CHECK(
            tensor.offset >= 0 && is_device_memory(tensor.storage, (last + 1) * item_size), "is not in device memory");
        return tensor;
    }

    static Tensor open(const TensorHandle& tensor, bool rehearsal)
    {
        const ScalarType type = scalar_type(tensor.type);
        if (rehearsal || c10::multiply_integers(tensor.sizes) == 0) return at::ones(tensor.sizes, type);
        void* first = static_cast<char*>(Moving::address_of(tensor.storage)) + tensor.offset * c10::elementSize(type);
        return at::from_blob(first, tensor.sizes, tensor.strides, type);
    }
};

template <>
struct Argument<Index> : Argument<Tensor> {
    static Index open(const TensorHandle& tensor, bool rehearsal)
    {
        Tensor index = Argument<Tensor>::open(tensor, rehearsal);
        return {rehearsal ? index.zero_() : index};
    }
};

template <>
struct Argument<Out> : Argument<Tensor> {
    static Out open(const TensorHandle& tensor, bool rehearsal)
    {
        return {Argument<Tensor>::open(tensor, rehearsal), rehearsal ? nullptr : tensor.result_sizes};
    }
};

template <class T>
struct TensorList {
    using Raw = const TensorListHandle*;

    static std::vector<TensorHandle> keep(Raw list)
    {
        std::vector<TensorHandle> kept;
        for (const auto& tensor : required(list)) kept.push_back(Argument<T>::keep(tensor.get()));
        return kept;
    }

    static std::vector<T> open(const std::vector<TensorHandle>& kept, bool rehearsal)
    {
        std::vector<T> tensors;
        for (const auto& tensor : kept) tensors.push_back(Argument<T>::open(tensor, rehearsal));
        return tensors;
    }
};

template <>
struct Argument<Tensors> : TensorList<Tensor> {};

template <>
struct Argument<Indices> : TensorList<Index> {};

template <class T>
struct Argument<Maybe<T>> {
    using Raw = typename Argument<T>::Raw;
    using Kept = Maybe<decltype(Argument<T>::keep(nullptr))>;

    static Kept keep(Raw handle) { return handle ? Kept(Argument<T>::keep(handle)) : std::nullopt; }

    static Maybe<T> open(const Kept& kept, bool rehearsal)
    {
        return kept ? Maybe<T>(Argument<T>::open(*kept, rehearsal)) : std::nullopt;
    }
};

}  // namespace opgen_host
