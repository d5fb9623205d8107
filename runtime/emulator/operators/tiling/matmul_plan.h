// Cuts a product into a share for each core, and a share into the tiles that a cube core holds at once. The cuts obey
// CANN's rules for a valid tiling, and are not tuned for speed as CANN's are.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <tuple>

namespace opgen::host::matmul_plan {

enum Axis { kM, kN, kK };
using Sizes = std::array<int64_t, 3>;

constexpr int64_t kAny = INT32_MAX;

struct Range {
    Sizes least = {1, 1, 1}, most = {kAny, kAny, kAny};

    bool is_fixed(int axis) const { return least[axis] == most[axis]; }
};

// In bytes.
struct Room {
    int64_t l1, l0a, l0b, l0c, bias_table, ub;
};

struct Problem {
    Sizes whole;
    // A tile's sizes are multiples of `unit`, and a share's of `share_unit` unless it is all there is.
    Sizes unit, share_unit;
    Range share, tile;
    int64_t cores;
    bool splits_k;
    // The last is zero with no bias.
    int64_t operand_bits, result_bits, bias_bits;
    // Whether the kernel takes the result into the unified buffer, a tile at a time.
    bool is_result_local;
    Room room;
};

struct Tile {
    Sizes sizes;
    // How many each buffer holds: two, if there is room.
    int64_t in_l0a, in_l0b, in_l1;
};

constexpr int64_t parts(int64_t whole, int64_t part) { return (whole + part - 1) / part; }
constexpr int64_t rounded_up(int64_t size, int64_t unit) { return parts(size, unit) * unit; }

inline int64_t cores_for(const Sizes& whole, const Sizes& share)
{
    return parts(whole[kM], share[kM]) * parts(whole[kN], share[kN]) * parts(whole[kK], share[kK]);
}

// Many kernels assume equal shares, or one column of tiles in each, since CANN gave them that for their shapes. So
// those come first, unless equal shares would leave half of the cores idle.
inline auto merit(const Problem& problem, const Sizes& share)
{
    const Sizes& whole = problem.whole;
    const bool is_even = whole[kM] % share[kM] == 0 && whole[kN] % share[kN] == 0 && whole[kK] % share[kK] == 0;
    const bool is_one_column = problem.is_result_local && share[kN] <= problem.tile.most[kN];
    const int64_t cores = cores_for(whole, share);
    return std::tuple(is_even ? 2 * cores - 1 : cores, is_one_column, share[kK], -share[kM] - share[kN], share[kN]);
}

inline std::optional<Sizes> share_of(const Problem& problem)
{
    std::optional<Sizes> best;
    const auto consider = [&](const Sizes& cuts) {
        Sizes share;
        for (const Axis axis : {kM, kN, kK}) {
            const int64_t wanted = std::max(parts(problem.whole[axis], cuts[axis]), problem.share.least[axis]);
            share[axis] = std::min(problem.whole[axis], rounded_up(wanted, problem.share_unit[axis]));
            if (share[axis] > problem.share.most[axis]) return;
        }
        if (!best || merit(problem, share) > merit(problem, *best)) best = share;
    };
    for (int64_t m = 1; m <= problem.cores; ++m) {
        for (int64_t n = 1; m * n <= problem.cores; ++n) {
            for (int64_t k = 1; m * n * k <= problem.cores && (k == 1 || problem.splits_k); ++k) consider({m, n, k});
        }
    }
    return best;
}

inline int64_t l1_bytes(const Problem& problem, const Sizes& tile, int64_t of_a, int64_t of_b)
{
    return ((of_a * tile[kM] + of_b * tile[kN]) * tile[kK] * problem.operand_bits + tile[kN] * problem.bias_bits) / 8;
}

inline bool fits(const Problem& problem, const Tile& tile)
{
    const auto [m, n, k] = tile.sizes;
    const Room& room = problem.room;
    // Sums have four bytes, and so has a bias once it is in its table.
    return tile.in_l0a * m * k * problem.operand_bits / 8 <= room.l0a &&
           tile.in_l0b * n * k * problem.operand_bits / 8 <= room.l0b && m * n * 4 <= room.l0c &&
           (!problem.bias_bits || n * 4 <= room.bias_table) &&
           l1_bytes(problem, tile.sizes, tile.in_l1, tile.in_l1) <= room.l1;
}

// The smallest tile that is allowed, doubled along one axis after another for as long as it fits.
inline std::optional<Tile> tile_of(const Problem& problem, const Sizes& share)
{
    const Range& range = problem.tile;
    Tile tile{{}, 1, 1, 1};
    for (const Axis axis : {kM, kN, kK}) {
        tile.sizes[axis] = range.is_fixed(axis) ? range.least[axis] : rounded_up(range.least[axis], problem.unit[axis]);
    }
    if (!fits(problem, tile)) return {};
    for (int64_t* const held : {&tile.in_l0a, &tile.in_l0b, &tile.in_l1}) {
        *held = 2;
        if (!fits(problem, tile)) *held = 1;
    }
    const auto grow = [&](Axis axis, int64_t limit) {
        const int64_t unit = problem.unit[axis];
        limit = std::min({limit, rounded_up(share[axis], unit), range.most[axis] / unit * unit});
        for (Tile larger = tile; tile.sizes[axis] < limit; tile = larger) {
            larger.sizes[axis] = std::min(2 * tile.sizes[axis], limit);
            const int64_t result_bytes = larger.sizes[kM] * larger.sizes[kN] * problem.result_bits / 8;
            if (!fits(problem, larger) || (problem.is_result_local && axis != kK && result_bytes > problem.room.ub))
                return;
        }
    };
    grow(kM, 128), grow(kN, kAny), grow(kM, 256), grow(kK, kAny);
    return tile;
}

}  // namespace opgen::host::matmul_plan
