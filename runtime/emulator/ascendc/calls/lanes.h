// What vector calls have in common: their masks and counts, and their operands with a type.
#pragma once

#include <utility>

#include "../machine/lanes.h"
#include "tensors.h"

namespace AscendC {

constexpr int32_t DEFAULT_BLK_STRIDE = 1, DEFAULT_BLK_NUM = 8, DEFAULT_C0_SIZE = 32;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint16_t ONE_BLK_SIZE = emu::kBlockBytes;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = emu::kRepeatBytes, MAX_REPEAT_TIMES = 255, ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64, HALF_FACTOR = 2;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8, ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128, FLOAT_REPEAT_SIZE = 64, BRCB_BROADCAST_NUMBER = 8;
constexpr uint32_t F32_INF = 0x7F800000, F32_NEG_INF = 0xFF800000, F32_NAN = 0x7FC00000;
constexpr uint64_t FULL_MASK = ~0ull, MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

struct UnaryRepeatParams {
    UnaryRepeatParams() = default;
    UnaryRepeatParams(uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat, uint8_t src_repeat, bool high = false)
        : dstBlkStride(dst_block),
          srcBlkStride(src_block),
          dstRepStride(dst_repeat),
          srcRepStride(src_repeat),
          halfBlock(high)
    {
    }

    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    uint32_t blockNumber = 8;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    BinaryRepeatParams() = default;
    BinaryRepeatParams(
        uint8_t dst_block,
        uint8_t src0_block,
        uint8_t src1_block,
        uint8_t dst_repeat,
        uint8_t src0_repeat,
        uint8_t src1_repeat)
        : dstBlkStride(dst_block),
          src0BlkStride(src0_block),
          src1BlkStride(src1_block),
          dstRepStride(dst_repeat),
          src0RepStride(src0_repeat),
          src1RepStride(src1_repeat)
    {
    }

    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    uint32_t blockNumber = 8;
};

// On the 950 a scalar may come first, or be a tensor's first element. This says which source it is.
struct BinaryConfig {
    int8_t scalarIndex = 1;
};
struct BinaryDefaultType {};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;

}  // namespace AscendC

namespace opgen::host {

using AscendC::BinaryRepeatParams, AscendC::UnaryRepeatParams;

constexpr uint32_t kMaskBits = 128, kMaskBytes = kMaskBits / 8;

// The dtypes that instructions take. The 950 has more of them.
template <typename T>
constexpr bool is_real = is_one_of<T, half, float>;
template <typename T>
constexpr bool is_950_integer = kIs950 && std::is_integral_v<T>;
template <typename T>
constexpr bool is_number =
    is_one_of<T, half, float, int16_t, int32_t> || is_950_integer<T> || (kIs950 && std::is_same_v<T, bfloat16_t>);

template <typename T>
constexpr bool is_movable = sizeof(T) == 2 || sizeof(T) == 4 || kIs950;

// An instruction's scalar has the type of its tensors, or the call does not compile. The 950 converts any number, so
// there `enable_if` keeps the argument from deciding the type.
#if __NPU_ARCH__ == 3510
template <typename T>
using Scalar = typename std::enable_if<true, T>::type;
#else
template <typename T>
using Scalar = T;
#endif

#define OPGEN_REQUIRE_DTYPE(name, condition) \
    static_assert(condition, #name " does not take this dtype on this chip; Cast to one that it takes, such as float")

// Either of the forms that a mask takes: a number of leading lanes, or two words of bits.
struct Mask {
    Mask(uint64_t lanes) : words{lanes, 0}, is_bits(false) {}
    template <typename Word>
    Mask(Word* bits) : words{bits[0], bits[1]}, is_bits(true)
    {
    }

    uint64_t words[2];
    bool is_bits;
};

OPGEN_SHARED void set_mask(Mask mask, uint32_t width)
{
    uint64_t (&words)[2] = registers().mask;
    words[0] = mask.words[0], words[1] = mask.words[1];
    if (mask.is_bits || registers().mask_is_count) return;
    const uint64_t lanes = mask.words[0];
    if (lanes > width) fault("is given a mask of {}, but a repeat has {} elements of this dtype", lanes, width);
    const auto ones = [](uint64_t count) { return count >= 64 ? ~0ull : (1ull << count) - 1; };
    words[0] = ones(lanes), words[1] = lanes > 64 ? ones(lanes - 64) : 0;
}

// The widest operand decides how many lanes a repeat has.
template <typename T, typename U = T>
constexpr uint32_t kWidth = kRepeatBytes / (sizeof(T) > sizeof(U) ? sizeof(T) : sizeof(U));

// Most instructions keep the number of repeats in a byte, where 256 silently becomes 0.
inline uint64_t checked_repeats(int64_t repeats, int64_t most = AscendC::MAX_REPEAT_TIMES)
{
    if (repeats < 0 || repeats > most) fault("is given {} repeats; it takes 0 to {}", repeats, most);
    return repeats;
}

OPGEN_SHARED Lanes lanes_in_mask(uint32_t width, int64_t repeats, int64_t most = AscendC::MAX_REPEAT_TIMES)
{
    const Registers& state = registers();
    if (state.mask_is_count) return {width, uint32_t(state.mask[0])};
    return {width, checked_repeats(repeats, most) * width, {state.mask[0], state.mask[1]}};
}

// Starts a call that works by counts. A count goes through the mask register, which is reset afterwards. The 950 has
// another way.
OPGEN_SHARED void enter_with_count(const char* call, Site site)
{
    Registers& state = enter(call, site, PIPE_V).registers;
    if (!kIs950) state.mask[0] = state.mask[1] = ~0ull, state.mask_is_count = false;
}

// Starts a high-level call. It is many instructions, with barriers of their own.
OPGEN_SHARED void enter_composite(const char* call, Site site)
{
    enter_with_count(call, site);
    barrier(PIPE_V);
}

// For one that has the scalar pipe wait for the vector one on its way, and so for every vector call before it.
OPGEN_SHARED void enter_waiting(const char* call, Site site)
{
    enter(call, site);
    if (!kIs950) pass_flag(PIPE_V, PIPE_S);
    enter_composite(call, site);
    touch_temporary();
}

OPGEN_SHARED Lanes lanes_in_count(const char* call, Site site, uint32_t width, int64_t count)
{
    enter_with_count(call, site);
    if (count < 0) fault("is given a count of {}", count);
    return {width, uint64_t(count)};
}

// A call that sets no mask has no use for its count: it runs once, on the mask that it finds.
template <typename T, typename U = T, bool kSetsMask = true>
Lanes counted(const char* call, Site site, int64_t count)
{
    if (kSetsMask || kIs950) return lanes_in_count(call, site, kWidth<T, U>, count);
    enter(call, site, PIPE_V);
    return lanes_in_mask(kWidth<T, U>, 1);
}

template <bool kSetsMask, typename T, typename U = T>
Lanes masked(const char* call, Site site, Mask mask, int64_t repeats, int64_t most = AscendC::MAX_REPEAT_TIMES)
{
    enter(call, site, PIPE_V);
    if (kSetsMask) set_mask(mask, kWidth<T, U>);
    return lanes_in_mask(kWidth<T, U>, repeats, most);
}

inline Strides dst_strides(const UnaryRepeatParams& by) { return {by.dstBlkStride, by.dstRepStride}; }
inline Strides src0_strides(const UnaryRepeatParams& by) { return {by.srcBlkStride, by.srcRepStride}; }
// These parameters go with a second source only if it is a scalar.
inline Strides src1_strides(const UnaryRepeatParams&) { return {}; }
inline Strides dst_strides(const BinaryRepeatParams& by) { return {by.dstBlkStride, by.dstRepStride}; }
inline Strides src0_strides(const BinaryRepeatParams& by) { return {by.src0BlkStride, by.src0RepStride}; }
inline Strides src1_strides(const BinaryRepeatParams& by) { return {by.src1BlkStride, by.src1RepStride}; }

template <typename T>
constexpr Format kFormat = std::is_same_v<T, half>         ? Format::kHalf
                           : std::is_same_v<T, bfloat16_t> ? Format::kBFloat16
                           : kBits<T> == 4                 ? Format::kNibble
                                                           : Format::kPlain;

// How a loop gets a T.
template <typename T>
using Lane = std::conditional_t<is_one_of<T, half, bfloat16_t>, float, T>;

// How a call that only moves a T sees it, since a NaN has to keep its bits.
template <typename T>
using Raw = std::conditional_t<is_one_of<T, half, bfloat16_t>, uint16_t, T>;

// An operand, checked for all of its lanes at once.
template <typename T>
class Operand {
public:
    Operand(const char* role, Access access, const LocalTensor<T>& tensor, const Lanes& lanes, Strides strides)
        : strides_(strides), data_(reach_lanes(tensor.view, role, access, lanes, strides, kBits<T>))
    {
    }

    T get(uint64_t repeat, uint32_t lane) const
    {
        return load_element<T>(data_, strides_.place(repeat, lane * kBits<T>));
    }
    void set(uint64_t repeat, uint32_t lane, T value) const
    {
        store_element(data_, strides_.place(repeat, lane * kBits<T>), value);
    }

    Placed placed() const { return {data_, strides_, kBits<T>, kFormat<T>, purpose_}; }
    Operand as(Purpose purpose) const
    {
        Operand same = *this;
        return same.purpose_ = purpose, same;
    }

private:
    Purpose purpose_ = Purpose::kPlain;
    Strides strides_;
    uint8_t* data_;
};

// The first elements of a tensor, checked, for calls that have no lanes.
template <typename T>
struct Array {
    uint8_t* data;
    uint64_t count;

    T operator[](uint64_t index) const { return load_element<T>(data, index * kBits<T>); }
    void set(uint64_t index, T value) const { store_element(data, index * kBits<T>, value); }
};

template <typename T>
Array<T> reads(const LocalTensor<T>& tensor, uint64_t count, const char* role = "source")
{
    return {tensor.view.reach(role, bytes_of<T>(count), Access::kRead), count};
}

template <typename T>
Array<T> writes(const LocalTensor<T>& tensor, uint64_t count, const char* role = "destination")
{
    return {tensor.view.reach(role, bytes_of<T>(count), Access::kWrite), count};
}

template <typename T, typename U>
void check_apart(const Array<T>& dst, const Array<U>& src)
{
    check_apart(dst.data, bytes_of<T>(dst.count), src.data, bytes_of<U>(src.count));
}

template <typename T>
Strides dense(const Lanes& lanes)
{
    return {1, bytes_of<T>(lanes.width) / kBlockBytes};
}

template <typename T>
Operand<T> source(const LocalTensor<T>& tensor, const Lanes& lanes, Strides strides)
{
    return {"source", Access::kRead, tensor, lanes, strides};
}

template <typename T>
Operand<T> source(const LocalTensor<T>& tensor, const Lanes& lanes)
{
    return source(tensor, lanes, dense<T>(lanes));
}

// A scalar in the place of an operand.
template <typename T>
struct Uniform {
    T value;
    T get(uint64_t, uint32_t) const { return value; }
    T operator[](uint64_t) const { return value; }
    Placed placed() const
    {
        return {reinterpret_cast<uint8_t*>(const_cast<T*>(&value)), {}, kBits<T>, kFormat<T>, Purpose::kScalar};
    }
};

template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, double>>>
Uniform<T> source(T scalar, const Lanes&, Strides = {})
{
    return {scalar};
}

// Gives `function` the two sources of a 950 call in which either may be the scalar.
template <typename T, typename First, typename Function>
void with_scalar_at(int index, const First& first, const LocalTensor<T>& second, const Lanes& lanes, Function function)
{
    const auto head = [](const LocalTensor<T>& tensor) {
        return Uniform<T>{load<T>(tensor.view.reach("scalar", sizeof(T), Access::kRead, sizeof(T)))};
    };
    if constexpr (std::is_convertible_v<First, double>) {
        function(Uniform<T>{T(first)}, source(second, lanes));
    } else {
        index == 0 ? function(head(first), source(second, lanes)) : function(source(first, lanes), head(second));
    }
}

// Sets each lane to `compute(repeat, lane)`, and returns the destination's bytes. A repeat reads all that it needs
// before it writes. `sources` are the operands of which it reads the same lane.
template <typename T, typename Compute, typename... Sources>
Array<uint8_t> fill(
    const LocalTensor<T>& dst, const Lanes& lanes, Strides strides, Compute compute, const Sources&... sources)
{
    const Operand<T> out("destination", Access::kWrite, dst, lanes, strides);
    (check_overlap(lanes, out.placed(), sources.placed()), ...);
    T results[kWidth<T>];
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        lanes.each(repeat, [&](uint32_t lane) { results[lane] = static_cast<T>(compute(repeat, lane)); });
        lanes.each(repeat, [&](uint32_t lane) { out.set(repeat, lane, results[lane]); });
    }
    return {out.placed().data, extent(lanes, strides, kBits<T>)};
}

template <typename T, typename Function, typename... Sources>
struct DenseLoop {
    template <size_t... kAt>
    static constexpr Loop with(std::index_sequence<kAt...>)
    {
        return [](const void* erased, void* __restrict results, [[maybe_unused]] const void* const* values,
                  uint32_t count) {
            const Function function = *static_cast<const Function*>(erased);
            [&](const Lane<Sources>*... sources) {
                for (size_t i = 0; i < count; ++i)
                    static_cast<Lane<T>*>(results)[i] = static_cast<Lane<T>>(function(sources[i]...));
            }(static_cast<const Lane<Sources>*>(values[kAt])...);
        };
    }
};

// Sets each lane to `function` of the sources' lanes. That may also be a whole Loop.
template <typename T, typename Function, template <typename> class... Kinds, typename... Sources>
void elementwise(
    const LocalTensor<T>& dst, const Lanes& lanes, Strides strides, Function function, const Kinds<Sources>&... sources)
{
    const Placed out = Operand<T>("destination", Access::kWrite, dst, lanes, strides).placed();
    if constexpr (std::is_same_v<Function, Loop>) {
        run_lanes(lanes, out, {sources.placed()...}, function, nullptr);
    } else {
        constexpr Loop loop = DenseLoop<T, Function, Sources...>::with(std::index_sequence_for<Sources...>());
        run_lanes(lanes, out, {sources.placed()...}, loop, &function);
    }
}

// The scalar pipe reads what a call leaves in a register once the vector pipe has written it.
inline const Registers& vector_results()
{
    order(PIPE_V, PIPE_S);
    return registers();
}

// The host needs no temporary buffer, but a device writes at least the first `least` bytes.
template <typename T>
uint8_t* use_scratch(const LocalTensor<T>& scratch, uint32_t least)
{
    const uint32_t bytes = scratch.GetLength();
    if (bytes < least) report(kSmallTemporary, "is given a temporary buffer of {} bytes, and needs {}", {bytes, least});
    return scratch.view.reach("temporary buffer", bytes < least ? bytes : least, Access::kWrite);
}

}  // namespace opgen::host

namespace AscendC {

inline void SetMaskCount() { emu::registers().mask_is_count = true; }
inline void SetMaskNorm() { emu::registers().mask_is_count = false; }

template <typename T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low)
{
    const uint64_t words[] = {low, high};
    emu::set_mask(words, emu::kMaskBits);
}

template <typename T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(int32_t lanes, OPGEN_SITE)
{
    emu::enter("SetVectorMask", site);
    emu::set_mask(lanes, emu::kMaskBits);
}

inline void ResetMask() { SetVectorMask<half>(~0ull, ~0ull); }

}  // namespace AscendC

inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
