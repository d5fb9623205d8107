// Sorting, from the largest down. It works on records of eight bytes: a score, and in the last four an index.
#pragma once

#include "lanes.h"

// CANN's TopK leaves these outside its namespace, and kernels have come to use them.
namespace {
constexpr uint32_t TWO = 2, THREE = 3, FOUR = 4, FIVE = 5, SIX = 6, SEVEN = 7, EIGHT = 8, NINE = 9;
}

namespace AscendC {

constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t lengths[], bool stops_at_an_end, uint16_t lists, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stops_at_an_end),
          validBit(lists),
          repeatTimes(repeats)
    {
    }

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    MrgSortSrcList(
        const LocalTensor<T>& first,
        const LocalTensor<T>& second,
        const LocalTensor<T>& third,
        const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth)
    {
    }

    LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

namespace opgen::host {

constexpr uint32_t kSortRun = 32;

template <typename T>
struct Record {
    T score;
    uint32_t index;
};

// NaN comes first.
inline bool ranks_before(float a, float b) { return a > b || (a != a && b == b); }

// A stable merge sort, since <algorithm> would slow every kernel's build.
template <typename Item, typename Before>
void sort(Item* items, uint64_t count, Before before)
{
    if (count < 2) return;
    const std::vector<Item> low = (sort(items, count / 2, before), std::vector<Item>(items, items + count / 2));
    sort(items + low.size(), count - low.size(), before);
    for (uint64_t from_low = 0, from_high = low.size(); from_low < low.size();) {
        Item& next = items[from_low + from_high - low.size()];
        next = from_high < count && before(items[from_high], low[from_low]) ? items[from_high++] : low[from_low++];
    }
}

template <typename T>
void sort_runs(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& scores,
    const LocalTensor<uint32_t>& indices,
    int32_t repeats,
    bool as_one)
{
    static_assert(!kIs310P || !sizeof(T), OPGEN_NOT_ON_HOST "a 310P sorts region proposals");
    OPGEN_REQUIRE_DTYPE(Sort, is_real<T>);
    const uint64_t count = checked_repeats(repeats) * kSortRun, run = as_one ? count : kSortRun;
    const auto score = reads(scores, count);
    const auto index = reads(indices, count, "indices");
    const auto to = writes(dst.template ReinterpretCast<Record<T>>(), count);
    if (!as_one) check_apart(to, score), check_apart(to, index);
    std::vector<Record<T>> records(count);
    for (uint64_t i = 0; i < count; ++i) records[i].score = score[i], records[i].index = index[i];
    for (uint64_t first = 0; first < count; first += run)
        sort(&records[first], run, [](const auto& a, const auto& b) { return ranks_before(a.score, b.score); });
    for (uint64_t i = 0; i < count; ++i) to.set(i, records[i]);
}

}  // namespace opgen::host

namespace AscendC {

template <typename T>
void Sort32(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& scores,
    const LocalTensor<uint32_t>& indices,
    int32_t repeats,
    OPGEN_SITE)
{
    emu::enter("Sort32", site, PIPE_V);
    emu::sort_runs(dst, scores, indices, repeats, false);
}

template <typename T, bool kAsOne>
void Sort(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& scores,
    const LocalTensor<uint32_t>& indices,
    const LocalTensor<T>&,
    int32_t repeats,
    OPGEN_SITE)
{
    emu::enter("Sort", site, PIPE_V);
    emu::barrier(PIPE_V);
    emu::sort_runs(dst, scores, indices, repeats, kAsOne);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& by, OPGEN_SITE)
{
    OPGEN_REQUIRE_DTYPE(MrgSort, emu::is_real<T>);
    using Record = emu::Record<T>;
    uint16_t (&taken)[4] = emu::enter("MrgSort", site, PIPE_V).registers.merged;
    if (by.validBit != 3 && by.validBit != 7 && by.validBit != 15)
        emu::fault("is given a validBit of {}; it takes 3, 7 or 15", by.validBit);
    const int lists = __builtin_popcount(by.validBit);
    const emu::LocalView views[] = {src.src1.view, src.src2.view, src.src3.view, src.src4.view};
    uint64_t total = 0;
    for (int list = 0; list < lists; ++list) total += by.elementLengths[list];
    for (uint64_t repeat = 0; repeat < by.repeatTimes; ++repeat) {
        emu::Array<Record> from[4] = {};
        for (int list = 0; list < lists; ++list) {
            const uint64_t length = by.elementLengths[list];
            const emu::LocalView view = views[list].after(repeat * total * sizeof(Record));
            from[list] = {view.reach("source", length * sizeof(Record), emu::Access::kRead, sizeof(Record)), length};
        }
        std::memset(taken, 0, sizeof taken);
        const emu::LocalView merged = dst.view.after(repeat * total * sizeof(Record));
        std::vector<Record> records;
        while (records.size() < total) {
            int best = -1;
            for (int list = 0; list < lists; ++list) {
                if (taken[list] == from[list].count) continue;
                if (best < 0 || emu::ranks_before(from[list][taken[list]].score, from[best][taken[best]].score))
                    best = list;
            }
            records.push_back(from[best][taken[best]]);
            if (++taken[best] == from[best].count && by.ifExhaustedSuspension) break;
        }
        const uint64_t bytes = records.size() * sizeof(Record);
        const emu::Array<Record> to{
            merged.reach("destination", bytes, emu::Access::kWrite, repeat ? 1 : ONE_BLK_SIZE), records.size()};
        for (const auto& list : from) emu::check_apart(to, list);
        for (uint64_t i = 0; i < to.count; ++i) to.set(i, records[i]);
    }
}

template <typename T, bool kStopsAtAnEnd = false>
void MrgSort(
    const LocalTensor<T>& dst,
    const MrgSortSrcList<T>& src,
    const uint16_t lengths[],
    uint32_t taken[],
    uint16_t lists,
    int32_t repeats,
    OPGEN_SITE)
{
    MrgSort(dst, src, MrgSort4Info(lengths, kStopsAtAnEnd, lists, repeats), site);
    for (int list = 0; kStopsAtAnEnd && list < MRG_SORT_ELEMENT_LEN; ++list)
        taken[list] = emu::vector_results().merged[list];
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth)
{
    const uint16_t* taken = emu::vector_results().merged;
    first = taken[0], second = taken[1], third = taken[2], fourth = taken[3];
}

// These chips sort scores as they are, so there is nothing to prepare.
template <typename T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t)
{
    prepared = src;
}

template <typename T>
void Extract(
    const LocalTensor<T>& scores,
    const LocalTensor<uint32_t>& indices,
    const LocalTensor<T>& sorted,
    int32_t repeats,
    OPGEN_SITE)
{
    emu::enter("Extract", site, PIPE_V);
    const auto from =
        emu::reads(sorted.template ReinterpretCast<emu::Record<T>>(), emu::checked_repeats(repeats) * emu::kSortRun);
    const auto score = emu::writes(scores, from.count);
    const auto index = emu::writes(indices, from.count, "indices");
    for (uint64_t i = 0; i < from.count; ++i) {
        const emu::Record<T> record = from[i];
        score.set(i, record.score), index.set(i, record.index);
    }
}

template <typename T>
constexpr uint32_t GetSortLen(uint32_t count)
{
    return count * sizeof(emu::Record<T>) / sizeof(T);
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t index)
{
    return GetSortLen<T>(index);
}

}  // namespace AscendC
