#include "lanes.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "faults.h"
#include "floats.h"

namespace opgen::host {
namespace {

constexpr uint32_t kBlockBits = kBlockBytes * 8;

bool is_dense(const Lanes& lanes, Strides strides, uint32_t bits)
{
    const uint64_t unused = lanes.width < 64 ? ~0ull << lanes.width : 0;
    const bool has_all = !~(lanes.mask[0] | unused) && (lanes.width <= 64 || !~lanes.mask[1]);
    return has_all && strides.block == 1 &&
           (lanes.count <= lanes.width || strides.repeat * kBlockBits == uint64_t(lanes.width) * bits);
}

// Calls `visit(bit, count)` for each run of lanes that lie side by side, in the repeats from `first` until `end`.
template <typename Visit>
void each_run(const Lanes& lanes, Strides strides, uint32_t bits, uint64_t first, uint64_t end, Visit visit)
{
    if (first == end) return;
    if (is_dense(lanes, strides, bits))
        return visit(first * lanes.width * bits, std::min(end * lanes.width, lanes.count) - first * lanes.width);
    const uint32_t per_block = kBlockBits / bits;
    for (uint64_t repeat = first; repeat < end; ++repeat) {
        const uint32_t stop = std::min<uint64_t>(lanes.width, lanes.count - repeat * lanes.width);
        for (uint32_t lane = 0, count; lane < stop; lane += count) {
            const uint64_t word = lanes.mask[lane / 64 % 2] >> lane % 64, changes = word & 1 ? ~word : word;
            count = std::min<uint32_t>(changes ? __builtin_ctzll(changes) : 64 - lane % 64, stop - lane);
            if (strides.block != 1) count = std::min(count, per_block - lane % per_block);
            if (word & 1) visit(strides.place(repeat, uint64_t(lane) * bits), count);
        }
    }
}

uint32_t bytes_in_loop(const Placed& operand)
{
    return operand.format == Format::kPlain ? operand.bits / 8 : operand.format == Format::kNibble ? 1 : sizeof(float);
}

void unpack(const Placed& source, uint64_t bit, uint64_t count, uint8_t* values)
{
    const uint8_t* const from = source.data + bit / 8;
    switch (source.format) {
        case Format::kPlain:
            return void(std::memcpy(values, from, count * source.bits / 8));
        case Format::kHalf:
            return widen_halves(reinterpret_cast<const uint16_t*>(from), reinterpret_cast<float*>(values), count);
        case Format::kBFloat16:
            return widen_bfloats(reinterpret_cast<const uint16_t*>(from), reinterpret_cast<float*>(values), count);
        case Format::kNibble:
            for (uint64_t i = 0; i < count; ++i, bit += 4) values[i] = source.data[bit / 8] >> bit % 8 & 15;
    }
}

void pack(const Placed& dst, uint64_t bit, uint64_t count, const uint8_t* values)
{
    uint8_t* const to = dst.data + bit / 8;
    switch (dst.format) {
        case Format::kPlain:
            return void(std::memcpy(to, values, count * dst.bits / 8));
        case Format::kHalf:
            return narrow_to_halves(reinterpret_cast<const float*>(values), reinterpret_cast<uint16_t*>(to), count);
        case Format::kBFloat16:
            return narrow_to_bfloats(reinterpret_cast<const float*>(values), reinterpret_cast<uint16_t*>(to), count);
        case Format::kNibble:
            for (uint64_t i = 0; i < count; ++i, bit += 4)
                dst.data[bit / 8] = (dst.data[bit / 8] & 0xF0 >> bit % 8) | values[i] << bit % 8;
    }
}

// Calls `visit(block, lane)` for each block that a repeat uses, with the first lane that has its place there.
template <typename Visit>
void each_block(const Lanes& lanes, const Placed& operand, uint64_t repeat, Visit visit)
{
    const uint32_t per_block = kBlockBits / operand.bits;
    for (uint32_t lane = 0; lane < lanes.width; ++lane) {
        if (!lanes.has(repeat, lane)) continue;
        const uint32_t first = lane / per_block * per_block;
        visit(operand.data + operand.strides.place(repeat, uint64_t(first) * operand.bits) / 8, first);
        lane = first + per_block - 1;
    }
}

}  // namespace

void check_overlap(const Lanes& lanes, const Placed& dst, const Placed& source)
{
    if (source.purpose == Purpose::kScalar || source.purpose == Purpose::kDestination) return;
    const bool is_as_wide = source.bits == dst.bits;
    if (is_as_wide && source.data == dst.data && is_dense(lanes, dst.strides, dst.bits) &&
        is_dense(lanes, source.strides, dst.bits))
        return;
    if (source.data >= dst.data + extent(lanes, dst.strides, dst.bits) ||
        dst.data >= source.data + extent(lanes, source.strides, source.bits))
        return;

    const bool accumulates =
        source.purpose == Purpose::kAccumulator && (dst.strides.repeat == 0 || source.strides.repeat == 0);
    std::unordered_map<const uint8_t*, std::pair<uint64_t, uint32_t>> written;
    bool is_shifted = false, is_chained = false;
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        each_block(lanes, source, repeat, [&](const uint8_t* block, uint32_t) {
            is_chained |= !accumulates && written.count(block);
        });
        each_block(lanes, dst, repeat, [&](const uint8_t* block, uint32_t lane) { written[block] = {repeat, lane}; });
        each_block(lanes, source, repeat, [&](const uint8_t* block, uint32_t lane) {
            const auto found = written.find(block);
            if (found == written.end() || found->second.first != repeat) return;
            is_shifted |= is_as_wide ? found->second.second != lane : found->second.second < lane;
        });
    }
    if (is_shifted && is_as_wide) {
        report(
            kOverlap, "is given a destination that partly overlaps its source; a device allows only an exact overlap");
    } else if (is_shifted) {
        report(kOverlap, kOverLaterElements);
    } else if (is_chained) {
        report(kOverlap, kChainedRepeats);
    }
}

uint64_t extent(const Lanes& lanes, Strides strides, uint32_t bits)
{
    uint64_t end = 0;
    // Only the last repeat can be short, so the furthest element is in one of the last two.
    const uint64_t repeats = lanes.repeats();
    each_run(lanes, strides, bits, repeats < 2 ? 0 : repeats - 2, repeats, [&](uint64_t bit, uint64_t count) {
        end = std::max(end, bit + count * bits);
    });
    return (end + 7) / 8;
}

void check_unread(const Lanes& lanes, uint64_t repeat, const Placed& source, const Picks& written)
{
    each_block(lanes, source, repeat, [&](const uint8_t* block, uint32_t) {
        if (written.has_any(block, kBlockBytes)) report(kOverlap, kChainedRepeats);
    });
}

uint8_t* reach_lanes(
    const LocalView& view, const char* role, Access access, const Lanes& lanes, Strides strides, uint32_t bits)
{
    uint8_t* const data = view.locate(role, extent(lanes, strides, bits), access);
    // A destination with lanes has the finer rule of `check_overlap`.
    if (access == Access::kRead && is_dense(lanes, strides, bits)) note_operand(data, lanes.count * bits / 8, access);
    // Runs that meet or repeat each other are touched as one.
    uint64_t start = 0, end = 0;
    each_run(lanes, strides, bits, 0, lanes.repeats(), [&](uint64_t bit, uint64_t count) {
        if (bit / 8 < start || bit / 8 > end) touch(data + start, end - start, access), start = end = bit / 8;
        end = std::max(end, (bit + count * bits + 7) / 8);
    });
    touch(data + start, end - start, access);
    return data;
}

void run_lanes(
    const Lanes& lanes, const Placed& dst, std::initializer_list<Placed> sources, Loop loop, const void* function)
{
    // Dense operands go several repeats at a time, in batches that stay in the CPU's first cache.
    constexpr uint32_t kBatch = 1024;
    alignas(64) uint8_t unpacked[kMostSources][kBatch * sizeof(uint64_t)], results[kBatch * sizeof(uint64_t)];
    bool are_dense = is_dense(lanes, dst.strides, dst.bits);
    for (const Placed& source : sources) {
        check_overlap(lanes, dst, source);
        are_dense &= source.purpose == Purpose::kScalar || is_dense(lanes, source.strides, source.bits);
    }

    const uint64_t repeats = lanes.repeats(), step = are_dense ? kBatch / lanes.width : 1;
    for (uint64_t first = 0; first < repeats; first += step) {
        const auto each_run_of = [&](const Placed& operand, auto visit) {
            uint64_t done = 0;
            each_run(
                lanes, operand.strides, operand.bits, first, std::min(first + step, repeats),
                [&](uint64_t bit, uint64_t count) {
                    visit(bit, count, done * bytes_in_loop(operand));
                    done += count;
                });
            return done;
        };
        const uint64_t count = each_run_of(dst, [](auto...) {});
        const void* values[kMostSources] = {};
        for (size_t at = 0; at < sources.size(); ++at) {
            const Placed& source = sources.begin()[at];
            values[at] = unpacked[at];
            if (source.purpose == Purpose::kScalar) {
                for (uint64_t i = 0; i < count; ++i) unpack(source, 0, 1, unpacked[at] + i * bytes_in_loop(source));
            } else if (are_dense && source.format == Format::kPlain) {
                values[at] = source.data + first * lanes.width * source.bits / 8;
            } else {
                each_run_of(source, [&](uint64_t bit, uint64_t run, uint64_t byte) {
                    unpack(source, bit, run, unpacked[at] + byte);
                });
            }
        }
        loop(function, results, values, count);
        each_run_of(dst, [&](uint64_t bit, uint64_t run, uint64_t byte) { pack(dst, bit, run, results + byte); });
    }
}

void exponentials(const void*, void* results, const void* const* values, uint32_t count)
{
    exponentiate(static_cast<const float*>(values[0]), static_cast<float*>(results), count);
}

}  // namespace opgen::host
