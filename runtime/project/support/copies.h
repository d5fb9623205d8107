// The contiguous copies that one launch passes in place of strided tensors.

#pragma once

#include <list>
#include <vector>

#include <ATen/ATen.h>
#include <ATen/MemoryOverlap.h>

#pragma GCC visibility push(hidden)
namespace opgen {

// A tensor is copied once, under however many names it comes, so that a kernel sees the same aliasing
// whatever the strides. Each method returns the type that it is given.
class Copies {
public:
    at::Tensor of(const at::Tensor& tensor, bool is_written = false)
    {
        if (!tensor.defined() || tensor.is_contiguous()) {
            return tensor;
        }
        if (is_written) {
            at::assert_no_internal_overlap(tensor);
        }
        for (Copy& copy : copies_) {
            if (is_same_view(copy.original, tensor)) {
                copy.is_written = copy.is_written || is_written;
                return copy.dense;
            }
        }
        return copies_.emplace_back(Copy{tensor, tensor.contiguous(), is_written}).dense;
    }

    at::TensorList of(at::TensorList tensors, bool is_written = false)
    {
        std::vector<at::Tensor>& list = lists_.emplace_back();
        for (const at::Tensor& tensor : tensors) {
            list.push_back(of(tensor, is_written));
        }
        return list;
    }

    template <class Item>
    c10::List<Item> of(const c10::List<Item>& items, bool is_written = false)
    {
        c10::List<Item> list;
        for (const Item& item : items.vec()) {
            list.push_back(of(item, is_written));
        }
        return list;
    }

    template <class Value>
    c10::optional<Value> of(const c10::optional<Value>& value, bool is_written = false)
    {
        return value ? c10::optional<Value>(of(*value, is_written)) : c10::nullopt;
    }

    // Gives each written tensor what the kernel wrote to its copy.
    void write_back() const
    {
        for (const Copy& copy : copies_) {
            if (copy.is_written) {
                copy.original.copy_(copy.dense);
            }
        }
    }

private:
    struct Copy {
        at::Tensor original;
        at::Tensor dense;
        bool is_written;
    };

    static bool is_same_view(const at::Tensor& a, const at::Tensor& b)
    {
        return a.is_alias_of(b) && a.storage_offset() == b.storage_offset() && a.sizes() == b.sizes() &&
               a.strides() == b.strides() && a.dtype() == b.dtype() && a.is_conj() == b.is_conj() &&
               a.is_neg() == b.is_neg();
    }

    std::vector<Copy> copies_;
    std::list<std::vector<at::Tensor>> lists_;
};

}  // namespace opgen
#pragma GCC visibility pop
