// Refuses a call that would write what it has yet to read. torch's own test gives up on tensors with gaps between their
// elements, so this one works it out from the strides.

#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include <ATen/MemoryOverlap.h>

#include "tensors.h"

#pragma GCC visibility push(hidden)
namespace opgen {

// The bytes that a tensor with at least one element occupies.
class Footprint {
public:
    explicit Footprint(const at::Tensor& tensor)
        : tensor_(&tensor), first_(reinterpret_cast<intptr_t>(tensor.const_data_ptr())), last_(first_)
    {
        for_each_step([&](int64_t bytes, int64_t most) { last_ += bytes * most; });
    }

    int64_t first() const { return first_; }
    int64_t last() const { return last_; }

    // Whether each element of one is the same element of the other.
    bool is_same(const Footprint& other) const
    {
        const at::Tensor &ours = *tensor_, &theirs = *other.tensor_;
        bool is_same = first_ == other.first_ && last_ == other.last_ && ours.sizes() == theirs.sizes();
        for (int64_t dim = 0; is_same && dim < ours.dim(); ++dim) {
            is_same = ours.size(dim) == 1 || ours.stride(dim) == theirs.stride(dim);
        }
        return is_same;
    }

    // They share a byte if steps up from this one's first, and down from the other's last, can cover the distance.
    bool meets(const Footprint& other) const
    {
        Steps steps;
        const auto add = [&](int64_t bytes, int64_t most) { steps[bytes] += most; };
        for_each_step(add);
        other.for_each_step(add);
        steps.erase(0);
        int tries = kMostTries;
        const int64_t reach = (last_ - first_) + (other.last_ - other.first_);
        return tensor_->device() == other.tensor_->device() &&
               can_cover(other.last_ - first_, steps.begin(), steps.end(), reach, tries);
    }

private:
    // How often a step of each length may be taken, longest first.
    using Steps = std::map<int64_t, int64_t, std::greater<>>;

    // Slices of one tensor need a few tries. Unrelated strides can need one for each element, and are then let through.
    static constexpr int kMostTries = 4096;

    template <class Visit>
    void for_each_step(const Visit& visit) const
    {
        const auto width = static_cast<int64_t>(tensor_->element_size());
        visit(1, width - 1);
        for (int64_t dim = 0; dim < tensor_->dim(); ++dim) {
            visit(tensor_->stride(dim) * width, tensor_->size(dim) - 1);
        }
    }

    // `reach` is the distance that all of the remaining steps cover.
    static bool can_cover(int64_t distance, Steps::iterator step, Steps::iterator end, int64_t reach, int& tries)
    {
        if (distance <= 0 || step == end) {
            return distance == 0;
        }
        const auto [bytes, most] = *step;
        const int64_t rest = reach - bytes * most;
        for (int64_t count = std::min(most, distance / bytes); count >= 0 && tries > 0; --count, --tries) {
            if (distance - count * bytes > rest) {
                break;
            }
            if (can_cover(distance - count * bytes, std::next(step), end, rest, tries)) {
                return true;
            }
        }
        return false;
    }

    const at::Tensor* tensor_;
    int64_t first_;
    int64_t last_;
};

// As with `add_`, a written tensor may be the very same elements as another argument, or have none in common with it.
inline void refuse_overlap(
    const char* op, std::initializer_list<Argument> written, std::initializer_list<Argument> read)
{
    struct Item {
        Footprint bytes;
        const char* name;
        bool is_written;
    };
    std::vector<Item> items;
    const auto add = [&](std::initializer_list<Argument> arguments, bool is_written) {
        for (const Argument& argument : arguments) {
            for (const at::Tensor& tensor : argument.tensors) {
                if (tensor.defined() && tensor.layout() == at::kStrided && tensor.numel() > 0) {
                    TORCH_CHECK(
                        !is_written || at::has_internal_overlap(tensor) != at::MemOverlap::Yes, op, " writes ",
                        argument.name, ", of which more than one element refers to a single memory location");
                    items.push_back({Footprint(tensor), argument.name, is_written});
                }
            }
        }
    };
    add(written, true);
    add(read, false);
    // An optimizer's lists have thousands of tensors, so only neighbours in memory are compared.
    std::sort(
        items.begin(), items.end(), [](const Item& a, const Item& b) { return a.bytes.first() < b.bytes.first(); });
    for (auto one = items.begin(); one != items.end(); ++one) {
        for (auto other = one + 1; other != items.end() && other->bytes.first() <= one->bytes.last(); ++other) {
            const auto [target, source] = one->is_written ? std::pair(one, other) : std::pair(other, one);
            TORCH_CHECK(
                !target->is_written || one->bytes.is_same(other->bytes) || !one->bytes.meets(other->bytes), op,
                " writes ", target->name, ", which partly overlaps ", source->name,
                ": some of their elements refer to a single memory location. Pass a clone() of one of them");
        }
    }
}

}  // namespace opgen
#pragma GCC visibility pop
