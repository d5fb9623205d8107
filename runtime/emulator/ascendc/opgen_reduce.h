// Reductions: of a whole tensor, of each repeat, of each block, and of each pair.
#pragma once

#include "opgen_arithmetic.h"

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

// Folds `count` lanes from the `first`, counting through the repeats. It goes by halves and rounds each sum to
// T, as the device does. Of equal extremes the first wins.
template <typename T>
Folded<T> fold(Fold kind, const Lanes& lanes, const Operand<T>& src, uint64_t first, uint64_t count)
{
    OPGEN_REQUIRE_DTYPE(A reduction, is_real<T> || is_950_integer<T>);
    if (count == 1) {
        const uint64_t repeat = first / lanes.width, lane = first % lanes.width;
        return lanes.has(repeat, lane) ? Folded<T>{src.get(repeat, lane), first, false} : Folded<T>{0, first, true};
    }
    uint64_t left = 1;
    while (left * 2 < count) left *= 2;
    const Folded<T> a = fold(kind, lanes, src, first, left), b = fold(kind, lanes, src, first + left, count - left);
    if (a.is_empty || b.is_empty) return a.is_empty ? b : a;
    const Wide<T> x = a.value, y = b.value;
    if (kind == Fold::kSum) return {T(x + y), first, false};
    return x != x || (kind == Fold::kMax ? x >= y : x <= y) ? a : b;
}

// An index is stored as an integer's bits in an element's place.
template <typename T>
void put_result(const LocalView& dst, const Folded<T>& result, ReduceOrder order)
{
    const bool both = order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_INDEX_VALUE;
    uint8_t* to = dst.reach("destination", (1 + both) * sizeof(T), Access::kWrite, sizeof(T));
    if (order != ReduceOrder::ORDER_ONLY_INDEX)
        store(to + (order == ReduceOrder::ORDER_INDEX_VALUE) * sizeof(T), result.value);
    if (order != ReduceOrder::ORDER_ONLY_VALUE)
        std::memcpy(to + (order == ReduceOrder::ORDER_VALUE_INDEX) * sizeof(T), &result.index, sizeof(T));
}

// A reduction also leaves its result in a register.
template <typename T>
void remember(Fold kind, const Folded<T>& result)
{
    if (kind == Fold::kSum) return void(std::memcpy(&(core().total_bits = 0), &result.value, sizeof(T)));
    core().extreme = result.value, core().extreme_index = result.index;
}

template <typename T>
void reduce_all(
    Fold kind,
    const LocalTensor<T>& dst,
    const Lanes& lanes,
    const Operand<T>& src,
    const LocalTensor<T>& scratch,
    bool with_index)
{
    check_scratch(scratch);
    if (lanes.count == 0) return;
    const auto order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
    const Folded<T> result = fold(kind, lanes, src, 0, lanes.count);
    remember(kind, result);
    put_result(dst.view, result, order);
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
    const uint64_t groups = lanes.width / group, bytes = (order < ReduceOrder::ORDER_ONLY_VALUE ? 2 : 1) * sizeof(T);
    if (groups == 1 && lanes.count) remember(kind, fold(kind, lanes, src, 0, lanes.count));
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        Folded<T> results[kWidth<T>];
        for (uint64_t i = 0; i < groups; ++i)
            results[i] = fold(kind, lanes, src, repeat * lanes.width + i * group, group);
        for (uint64_t i = 0; i < groups; ++i) {
            results[i].index %= lanes.width;
            if (!results[i].is_empty)
                put_result(dst.view.after((repeat * dst_stride * groups + i) * bytes), results[i], order);
        }
    }
}

}  // namespace opgen::host

namespace AscendC {

#define OPGEN_REDUCE(name, kind)                                                                             \
    template <typename T, bool kSetsMask = true>                                                             \
    void name(                                                                                               \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, int32_t count,  \
        bool with_index = false, OPGEN_SITE)                                                                 \
    {                                                                                                        \
        const auto lanes = emu::counted<T, T, kSetsMask>(#name, site, count);                                \
        emu::reduce_all(kind, dst, lanes, emu::source(src, lanes), scratch, with_index);                     \
    }                                                                                                        \
    template <typename T>                                                                                    \
    void name(                                                                                               \
        const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, emu::Mask mask, \
        int32_t repeats, uint16_t src_repeat, bool with_index = false, OPGEN_SITE)                           \
    {                                                                                                        \
        const auto lanes = emu::masked<true, T>(#name, site, mask, repeats, INT32_MAX);                      \
        emu::reduce_all(kind, dst, lanes, emu::source(src, lanes, {1, src_repeat}), scratch, with_index);    \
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

#define OPGEN_REGISTERS_OF_REDUCTIONS(sum, extreme_of)    \
    template <typename T>                                 \
    T sum()                                               \
    {                                                     \
        return emu::load<T>(&emu::core().total_bits);     \
    }                                                     \
    template <typename T>                                 \
    void extreme_of(T& value)                             \
    {                                                     \
        value = emu::core().extreme;                      \
    }                                                     \
    template <typename T>                                 \
    void extreme_of(T& value, T& index)                   \
    {                                                     \
        extreme_of(value);                                \
        index = emu::load<T>(&emu::core().extreme_index); \
    }

OPGEN_REGISTERS_OF_REDUCTIONS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
OPGEN_REGISTERS_OF_REDUCTIONS(GetAccVal, GetReduceMaxMinCount)
#undef OPGEN_REGISTERS_OF_REDUCTIONS

// The register itself, which has the sum's bits.
inline int64_t GetAccVal() { return emu::core().total_bits; }

}  // namespace AscendC
