// Reductions: of a whole tensor, of each repeat, of each block, and of each pair.
#pragma once

#include "arithmetic.h"

namespace AscendC {
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType : uint8_t { SUM, MAX, MIN };
}  // namespace AscendC

namespace opgen::host {

using AscendC::ReduceOrder;

template <typename T>
struct Folded {
    T value;
    uint64_t index;
    bool is_empty;
};

// Folds `count` lanes from the `first`, counting through the repeats. It goes by pairs and rounds each sum to
// T, as the device does. Of equal extremes the first wins.
template <typename T>
Folded<T> fold(Fold kind, const Lanes& lanes, const Operand<T>& src, uint64_t first, uint64_t count)
{
    OPGEN_REQUIRE_DTYPE(A reduction, is_real<T> || is_950_integer<T>);
    const auto joined = [kind](const Folded<T>& a, const Folded<T>& b) -> Folded<T> {
        if (a.is_empty || b.is_empty) return a.is_empty ? b : a;
        const Wide<T> x = a.value, y = b.value;
        if (kind == Fold::kSum) return {T(x + y), a.index, false};
        return x != x || (kind == Fold::kMax ? x >= y : x <= y) ? a : b;
    };
    // There is a part for each bit that is set in the number of lanes so far.
    Folded<T> parts[64];
    int depth = 0;
    uint64_t repeat = first / lanes.width;
    uint32_t lane = first % lanes.width;
    for (uint64_t done = 0; done < count; ++done) {
        const bool has = lanes.has(repeat, lane);
        Folded<T> part{has ? src.get(repeat, lane) : T(0), first + done, !has};
        for (uint64_t bits = done; bits & 1; bits >>= 1) part = joined(parts[--depth], part);
        parts[depth++] = part;
        if (++lane == lanes.width) lane = 0, ++repeat;
    }
    for (; depth > 1; --depth) parts[depth - 2] = joined(parts[depth - 2], parts[depth - 1]);
    return parts[0];
}

// The bytes of one result, which are also its alignment. An index by itself takes 32 bits.
template <typename T>
constexpr uint32_t result_bytes(ReduceOrder order)
{
    if (order == ReduceOrder::ORDER_ONLY_INDEX) return sizeof(T) > 4 ? sizeof(T) : 4;
    return order == ReduceOrder::ORDER_ONLY_VALUE ? sizeof(T) : 2 * sizeof(T);
}

// An index is stored as an integer's bits in an element's place.
template <typename T>
void put_result(uint8_t* to, const Folded<T>& result, ReduceOrder order)
{
    if (order == ReduceOrder::ORDER_ONLY_INDEX) return void(std::memcpy(to, &result.index, result_bytes<T>(order)));
    store(to + (order == ReduceOrder::ORDER_INDEX_VALUE) * sizeof(T), result.value);
    if (order != ReduceOrder::ORDER_ONLY_VALUE)
        std::memcpy(to + (order == ReduceOrder::ORDER_VALUE_INDEX) * sizeof(T), &result.index, sizeof(T));
}

// A reduction also leaves its result in a register.
template <typename T>
void remember(Fold kind, const Folded<T>& result)
{
    if (kind == Fold::kSum) return void(std::memcpy(&(registers().total_bits = 0), &result.value, sizeof(T)));
    registers().extreme = result.value, registers().extreme_index = result.index;
}

// To trace an index back, a device keeps every round's extremes and indices, each round in blocks of its own.
template <typename T>
uint64_t bytes_of_all_rounds(uint64_t repeats)
{
    const uint64_t bytes = 2 * sizeof(T) * repeats;
    return whole_blocks(bytes) + (repeats > 1 ? bytes_of_all_rounds<T>((bytes + kRepeatBytes - 1) / kRepeatBytes) : 0);
}

template <typename T>
void reduce_all(
    Fold kind,
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    const Operand<T>& src,
    LocalTensor<T> scratch,
    bool with_index,
    bool is_counted)
{
    if (lanes.count == 0) return;
    // The first round leaves a sum, or an extreme and its index, for each repeat. A sum by count goes without on A2
    // and A3, as a 950 does for extremes, and for some sums.
    const bool needs_scratch = !kIs950 && (kind != Fold::kSum || !is_counted || kIs310P);
    const uint64_t repeats = is_counted ? larger<uint64_t>(lanes.count / lanes.width, 1) : lanes.repeats();
    const uint64_t first_round = repeats * sizeof(T) * (kind == Fold::kSum ? 1 : 2);
    // These calls pay no heed to the size that the tensor was given.
    scratch.SetBufferLen(larger<int64_t>(scratch.view.bytes - scratch.view.offset, 0));
    const uint64_t least = with_index && repeats > 1 ? bytes_of_all_rounds<T>(repeats) : first_round;
    uint8_t* const work = needs_scratch ? use_scratch(scratch, least) : nullptr;
    const auto order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
    const Folded<T> result = fold(kind, lanes, src, 0, lanes.count);
    remember(kind, result);
    // One repeat with its index goes straight to the destination.
    if (work && !(with_index && repeats == 1))
        std::memset(work, kPoison, smaller<uint64_t>(first_round, scratch.GetLength()));
    // The result comes last, so it may lie anywhere in the source.
    uint8_t* const to = dst.view.locate("destination", result_bytes<T>(order), Access::kWrite, result_bytes<T>(order));
    touch(to, result_bytes<T>(order), Access::kWrite), put_result(to, result, order);
    // Before the 950, the scalar pipe fetches the result and stores it.
    if (!kIs950) pass_flag(PIPE_V, PIPE_S);
}

// Folds each `group` lanes into a result. `dst_stride` counts the results of whole repeats.
template <typename T>
void reduce_groups(
    Fold kind,
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    const Operand<T>& src,
    uint32_t group,
    uint64_t dst_stride,
    ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE)
{
    const uint32_t groups = lanes.width / group, bytes = result_bytes<T>(order);
    if (lanes.count == 0) return;
    if (groups == 1) remember(kind, fold(kind, lanes, src, 0, lanes.count));
    dst.view.locate("destination", bytes, Access::kWrite, smaller(groups * bytes, kBlockBytes));
    // Where the mask leaves a whole group out, a 950 writes what changes no result, and the others write nothing.
    const Wide<T> extreme =
        std::is_integral_v<T>
            ? Wide<T>(kind == Fold::kMax ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max())
            : Wide<T>(kind == Fold::kMax ? -kInfinity : kInfinity);
    Picks places(dst.view, "destination", Access::kWrite);
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        Folded<T> results[kWidth<T>];
        check_unread(lanes, repeat, src.placed(), places);
        for (uint64_t i = 0; i < groups; ++i)
            results[i] = fold(kind, lanes, src, repeat * lanes.width + i * group, group);
        for (uint64_t i = 0; i < groups; ++i) {
            const bool is_masked = repeat * lanes.width + i * group < lanes.count && groups > 1;
            if (results[i].is_empty && !(kIs950 && is_masked)) continue;
            if (results[i].is_empty) results[i].value = T(kind == Fold::kSum ? 0 : extreme);
            results[i].index %= lanes.width;
            put_result(places.at((repeat * dst_stride * groups + i) * bytes, bytes, bytes), results[i], order);
        }
    }
    places.touch_all();
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_REDUCE(name, kind)                                                                                 \
    template <typename T, bool kSetsMask = true>                                                                 \
    void name(                                                                                                   \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, int32_t count,      \
        bool with_index = false, OPGEN_SITE)                                                                     \
    {                                                                                                            \
        const auto lanes = emu::counted<T, T, kSetsMask>(#name, site, count);                                    \
        emu::reduce_all(kind, dst, lanes, emu::source(src, lanes), scratch, with_index, true);                   \
    }                                                                                                            \
    template <typename T>                                                                                        \
    void name(                                                                                                   \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, emu::Mask mask,     \
        int32_t repeats, uint16_t src_repeat, bool with_index = false, OPGEN_SITE)                               \
    {                                                                                                            \
        const auto lanes = emu::masked<true, T>(#name, site, mask, repeats, INT32_MAX);                          \
        emu::reduce_all(kind, dst, lanes, emu::source(src, lanes, {1, src_repeat}), scratch, with_index, false); \
    }

#define OPGEN_WHOLE_REDUCE(name, kind, usual_order)                                                                 \
    template <typename T, bool kSetsMask = true>                                                                    \
    void name(                                                                                                      \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Mask mask, int32_t repeats, uint16_t dst_repeat, \
        uint16_t src_block, uint16_t src_repeat, ReduceOrder order = ReduceOrder::usual_order, OPGEN_SITE)          \
    {                                                                                                               \
        const auto lanes = emu::masked<kSetsMask, T>(#name, site, mask, repeats);                                   \
        emu::reduce_groups(                                                                                         \
            kind, dst, lanes, emu::source(src, lanes, {src_block, src_repeat}), lanes.width, dst_repeat, order);    \
    }

// These take their repeats before their mask.
#define OPGEN_GROUP_REDUCE(name, kind, group)                                                                       \
    template <typename T, bool kSetsMask = true>                                                                    \
    void name(                                                                                                      \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, emu::Mask mask, uint16_t dst_repeat, \
        uint16_t src_block, uint16_t src_repeat, OPGEN_SITE)                                                        \
    {                                                                                                               \
        const auto lanes = emu::masked<kSetsMask, T>(#name, site, mask, repeats);                                   \
        emu::reduce_groups(kind, dst, lanes, emu::source(src, lanes, {src_block, src_repeat}), group, dst_repeat);  \
    }

OPGEN_REDUCE(ReduceSum, emu::Fold::kSum)
OPGEN_REDUCE(ReduceMax, emu::Fold::kMax)
OPGEN_REDUCE(ReduceMin, emu::Fold::kMin)
OPGEN_WHOLE_REDUCE(WholeReduceSum, emu::Fold::kSum, ORDER_ONLY_VALUE)
OPGEN_WHOLE_REDUCE(WholeReduceMax, emu::Fold::kMax, ORDER_VALUE_INDEX)
OPGEN_WHOLE_REDUCE(WholeReduceMin, emu::Fold::kMin, ORDER_VALUE_INDEX)
OPGEN_GROUP_REDUCE(BlockReduceSum, emu::Fold::kSum, ONE_BLK_SIZE / sizeof(T))
OPGEN_GROUP_REDUCE(BlockReduceMax, emu::Fold::kMax, ONE_BLK_SIZE / sizeof(T))
OPGEN_GROUP_REDUCE(BlockReduceMin, emu::Fold::kMin, ONE_BLK_SIZE / sizeof(T))
OPGEN_GROUP_REDUCE(PairReduceSum, emu::Fold::kSum, 2)
#undef OPGEN_REDUCE
#undef OPGEN_WHOLE_REDUCE
#undef OPGEN_GROUP_REDUCE

// The newer names of the same instructions.
#define OPGEN_TYPED_REDUCE(name, group, usual_order)                                                                \
    template <ReduceType kType, typename T, typename U, bool kSetsMask = true>                                      \
    void name(                                                                                                      \
        const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Mask mask, int32_t repeats, uint16_t dst_repeat, \
        uint16_t src_block, uint16_t src_repeat, ReduceOrder order = ReduceOrder::usual_order, OPGEN_SITE)          \
    {                                                                                                               \
        const auto lanes = emu::masked<kSetsMask, T>(#name, site, mask, repeats);                                   \
        emu::reduce_groups(                                                                                         \
            emu::Fold(kType), dst, lanes, emu::source(src, lanes, {src_block, src_repeat}), group, dst_repeat,      \
            kType == ReduceType::SUM ? ReduceOrder::ORDER_ONLY_VALUE : order);                                      \
    }

OPGEN_TYPED_REDUCE(ReduceRepeat, lanes.width, ORDER_VALUE_INDEX)
OPGEN_TYPED_REDUCE(ReduceDataBlock, ONE_BLK_SIZE / sizeof(T), ORDER_ONLY_VALUE)
OPGEN_TYPED_REDUCE(ReducePairElem, 2, ORDER_ONLY_VALUE)
#undef OPGEN_TYPED_REDUCE

template <typename T, bool kSetsMask = true>
void RepeatReduceSum(
    const LocalTensor<T>& dst,
    const LocalTensor<T>& src,
    int32_t repeats,
    int32_t mask,
    int32_t,
    uint16_t src_block,
    uint16_t dst_repeat,
    uint16_t src_repeat,
    OPGEN_SITE)
{
    WholeReduceSum<T, kSetsMask>(
        dst, src, mask, repeats, dst_repeat, src_block, src_repeat, ReduceOrder::ORDER_ONLY_VALUE, site);
}

#define OPGEN_REGISTERS_OF_REDUCTIONS(sum, extreme_of)              \
    template <typename T>                                           \
    T sum()                                                         \
    {                                                               \
        return emu::load<T>(&emu::vector_results().total_bits);     \
    }                                                               \
    template <typename T>                                           \
    void extreme_of(T& value)                                       \
    {                                                               \
        value = emu::vector_results().extreme;                      \
    }                                                               \
    template <typename T>                                           \
    void extreme_of(T& value, T& index)                             \
    {                                                               \
        extreme_of(value);                                          \
        index = emu::load<T>(&emu::vector_results().extreme_index); \
    }

OPGEN_REGISTERS_OF_REDUCTIONS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
OPGEN_REGISTERS_OF_REDUCTIONS(GetAccVal, GetReduceMaxMinCount)
#undef OPGEN_REGISTERS_OF_REDUCTIONS

// The register itself, which has the sum's bits.
inline int64_t GetAccVal() { return emu::vector_results().total_bits; }

}  // namespace AscendC
