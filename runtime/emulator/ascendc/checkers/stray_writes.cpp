// No call sees what goes through a bare pointer or a reference. So this compares what a kernel must not change with
// what was there before: the tensors that it only reads, and the bytes around every tensor.
#include <algorithm>
#include <string_view>

#include "../machine/block.h"
#include "../machine/runtime.h"

namespace opgen::host {
namespace {

std::string_view bytes_between(uintptr_t start, uintptr_t end)
{
    return {reinterpret_cast<const char*>(start), end - start};
}

// A copy of a large input would cost more than the kernel.
size_t hash_of(const Memory& buffer)
{
    return std::hash<std::string_view>()(bytes_between(start_of(buffer), end_of(buffer)));
}

class StrayWrites final : public Checker {
public:
    StrayWrites(const Launch& launch, const Runtime& runtime) : launch_(launch)
    {
        // torch_npu's allocator rounds each block up to this. Beyond that is another tensor, which another thread may
        // be writing.
        constexpr uintptr_t kGrain = 512;
        const uint32_t padding = padding_bytes(launch.chip);
        for (const Memory& buffer : launch.buffers) {
            if (!buffer.data) continue;
            if (!may_change(launch, buffer)) inputs_.push_back({&buffer, hash_of(buffer)});
            const auto watch = [&](uintptr_t start, uintptr_t end) {
                if (runtime.is_device_memory && runtime.is_device_memory(reinterpret_cast<void*>(start), end - start))
                    margins_.push_back({&buffer, start, std::string(bytes_between(start, end))});
            };
            watch(end_of(buffer), (end_of(buffer) + padding + kGrain - 1) / kGrain * kGrain);
            watch(start_of(buffer) - padding, start_of(buffer));
        }
    }

    void launch_ended(Grid& grid) override
    {
        for (const auto& [buffer, hash] : inputs_) {
            if (hash_of(*buffer) != hash)
                grid.reports.add_for_launch(&kInputWrite, "it writes to `{}`, which the op only reads", {buffer->name});
        }
        for (const Margin& margin : margins_) check(margin, grid.reports);
    }

private:
    struct Margin {
        const Memory* buffer;
        uintptr_t start;
        std::string before;
    };

    void check(const Margin& margin, Reports& reports) const
    {
        const std::string_view after = bytes_between(margin.start, margin.start + margin.before.size());
        if (after == margin.before) return;
        for (size_t i = 0; i < after.size(); ++i) {
            const uintptr_t address = margin.start + i;
            const auto has_it = [&](const Memory& other) {
                return start_of(other) <= address && address < end_of(other);
            };
            if (after[i] == margin.before[i] || std::any_of(launch_.buffers.begin(), launch_.buffers.end(), has_it))
                continue;
            return reports.add_for_launch(
                &kOutOfBounds, "a bare pointer writes out of bounds: at byte {} of `{}`, which has {}",
                {int64_t(address - start_of(*margin.buffer)), margin.buffer->name, margin.buffer->bytes});
        }
    }

    const Launch& launch_;

    std::vector<std::pair<const Memory*, size_t>> inputs_;
    std::vector<Margin> margins_;
};

}  // namespace

std::unique_ptr<Checker> check_stray_writes(const Launch& launch, const Runtime& runtime)
{
    return std::make_unique<StrayWrites>(launch, runtime);
}

}  // namespace opgen::host
