// Finds the memory behind the bare pointers that a kernel is given, by a binding or in a table.
#include <algorithm>
#include <cstring>
#include <deque>
#include <set>

#include "../checkers/checker.h"
#include "reports.h"
#include "runtime.h"

namespace opgen::host {
namespace {

std::vector<Memory> noted_tensors(const Runtime& runtime)
{
    std::vector<Memory> tensors;
    void* data;
    size_t bytes;
    while (const char* const name = runtime.noted_tensor(tensors.size(), &data, &bytes))
        tensors.push_back({name, data, bytes, true});
    return tensors;
}

const char* name_of_parameter(size_t index)
{
    thread_local std::deque<std::string> names;
    while (names.size() <= index) names.push_back(filled("parameter {}", {names.size() + 1}));
    return names[index].c_str();
}

// The op may have had several tensors at that address, and any of them may be meant. An argument says more than the
// allocation that it is a view of. With none, the kernel may use the allocator's segment as far as the next tensor.
Memory memory_at(const Runtime& runtime, const std::vector<Memory>& known, const PointerArgument& pointer)
{
    const auto address = reinterpret_cast<uintptr_t>(pointer.address);
    uintptr_t start = address, end = address, limit = address + runtime.room_after(pointer.address);
    const char* name = name_of_parameter(pointer.parameter);
    const auto is_argument_there = [&](const Memory& it) {
        return *it.name && start_of(it) <= address && address < end_of(it);
    };
    const bool is_in_argument = std::any_of(known.begin(), known.end(), is_argument_there);
    for (const Memory& tensor : known) {
        if (start_of(tensor) > address) {
            limit = std::min(limit, start_of(tensor));
        } else if (is_in_argument ? is_argument_there(tensor) : address < end_of(tensor)) {
            if (*tensor.name) name = tensor.name;
            start = std::min(start, start_of(tensor)), end = std::max(end, end_of(tensor));
        }
    }
    if (end == address) end = std::max(limit, address + 1);
    return {name, reinterpret_cast<void*>(start), end - start, true};
}

// A table of addresses is small, so the start of a large tensor will do.
template <typename Visit>
void each_word(const void* data, size_t bytes, Visit visit)
{
    constexpr size_t kMostTableBytes = 1 << 20;
    for (size_t at = 0; at + sizeof(uintptr_t) <= std::min(bytes, kMostTableBytes); at += sizeof(uintptr_t)) {
        uintptr_t word;
        std::memcpy(&word, static_cast<const char*>(data) + at, sizeof word);
        visit(word);
    }
}

template <typename Visit>
void each_word(const Launch& launch, Visit visit)
{
    each_word(launch.invocation.closure, launch.invocation.closure_bytes, visit);
    for (const Memory& buffer : launch.buffers) {
        if (buffer.data && !buffer.is_workspace) each_word(buffer.data, buffer.bytes, visit);
    }
}

}  // namespace

std::vector<Memory> memory_behind(const std::vector<PointerArgument>& pointers)
{
    const Runtime runtime = Runtime::find();
    const std::vector<Memory> known = noted_tensors(runtime);
    std::vector<Memory> buffers;
    // The kernel may also find the address of one of the op's arguments in a table.
    std::copy_if(known.begin(), known.end(), std::back_inserter(buffers), [](const Memory& it) { return *it.name; });
    for (const PointerArgument& pointer : pointers) {
        if (pointer.is_certain || runtime.room_after(pointer.address))
            buffers.push_back(memory_at(runtime, known, pointer));
    }
    return buffers;
}

std::vector<Memory> memory_in_tables(const Launch& launch)
{
    constexpr uintptr_t kLowest = 1ull << 32, kHighest = 1ull << 48;
    const Runtime runtime = Runtime::find();
    if (!runtime.room_after) return {};
    std::set<uintptr_t> addresses;
    const auto note = [&](uintptr_t word) {
        if (kLowest <= word && word < kHighest) addresses.insert(word);
    };
    each_word(launch, note);
    std::vector<Memory> known = launch.buffers, found;
    while (!addresses.empty()) {
        const uintptr_t address = addresses.extract(addresses.begin()).value();
        const auto has_it = [&](const Memory& it) {  // A table may also say where a tensor ends.
            return start_of(it) <= address && address <= end_of(it);
        };
        void* const data = reinterpret_cast<void*>(address);
        if (std::any_of(known.begin(), known.end(), has_it) || !runtime.room_after(data)) continue;
        found.push_back(memory_at(runtime, known, {0, data, true}));
        found.back().name = "memory from a table of addresses";
        known.push_back(found.back());
        each_word(data, found.back().bytes, note);
    }
    return found;
}

std::vector<Memory> memory_within_reach(const Launch& launch)
{
    // The allocator hands out memory in steps of that size.
    constexpr size_t kGrain = 512, kMostBytes = 16 << 20;
    const Runtime runtime = Runtime::find();
    if (!runtime.room_after) return {};
    std::set<uintptr_t> distances{0};
    each_word(launch, [&](uintptr_t word) {
        if (word % kGrain == 0) distances.insert(word);
    });
    std::vector<Memory> found;
    for (const Memory& buffer : launch.buffers) {
        for (const uintptr_t distance : distances) {
            void* const data = reinterpret_cast<void*>(start_of(buffer) + distance);
            if (const size_t room = runtime.room_after(data))
                found.push_back({"", data, std::min(room, kMostBytes), true});
        }
    }
    return found;
}

}  // namespace opgen::host
