// How a vector instruction walks its operands. It runs in repeats of 256 bytes, a mask picks the lanes of
// each repeat, and strides place each 32-byte block. A count is the same thing with dense strides.
#pragma once

#include "opgen_tensors.h"

namespace AscendC {

constexpr uint8_t DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr uint16_t ONE_BLK_SIZE = emu::kBlockBytes, ONE_REPEAT_BYTE_SIZE = emu::kRepeatBytes;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr uint64_t MASK_PLACEHOLDER = 0;

enum class MaskMode : uint8_t { NORMAL, COUNTER };

struct UnaryRepeatParams {
    UnaryRepeatParams() = default;
    UnaryRepeatParams(uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat, uint8_t src_repeat)
        : dstBlkStride(dst_block), srcBlkStride(src_block), dstRepStride(dst_repeat), srcRepStride(src_repeat)
    {
    }

    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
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
};

}  // namespace AscendC

namespace opgen::host {

constexpr uint32_t kMaskBits = 128;
constexpr bool kIs950 = __NPU_ARCH__ == 3510;

// The dtypes that instructions take. The 950 has more of them.
template <typename T>
constexpr bool is_real = is_one_of<T, half, float>;
template <typename T>
constexpr bool is_950_integer = kIs950 && std::is_integral_v<T>;
template <typename T>
constexpr bool is_number =
    is_one_of<T, half, float, int16_t, int32_t> || is_950_integer<T> || (kIs950 && std::is_same_v<T, bfloat16_t>);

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

inline void set_mask(Mask mask, uint32_t width)
{
    uint64_t (&words)[2] = core().mask;
    words[0] = mask.words[0], words[1] = mask.words[1];
    if (mask.is_bits || core().mask_is_count) return;
    const uint64_t lanes = mask.words[0];
    if (lanes > width) fault("is given a mask of {}, but a repeat has {} elements of this dtype", lanes, width);
    const auto ones = [](uint64_t count) { return count >= 64 ? ~0ull : (1ull << count) - 1; };
    words[0] = ones(lanes), words[1] = lanes > 64 ? ones(lanes - 64) : 0;
}

// The elements that an instruction works on.
struct Lanes {
    uint32_t width;
    uint64_t count;
    uint64_t mask[2] = {~0ull, ~0ull};

    uint64_t repeats() const { return (count + width - 1) / width; }
    bool has(uint64_t repeat, uint32_t lane) const
    {
        return repeat * width + lane < count && (mask[lane / 64 % 2] >> lane % 64 & 1);
    }

    template <typename Visit>
    void each(uint64_t repeat, Visit visit) const
    {
        for (uint32_t lane = 0; lane < width; ++lane) {
            if (has(repeat, lane)) visit(lane);
        }
    }
};

// The widest operand decides how many lanes a repeat has.
template <typename T, typename U = T>
constexpr uint32_t kWidth = kRepeatBytes / (sizeof(T) > sizeof(U) ? sizeof(T) : sizeof(U));

template <typename T, typename U = T>
Lanes counted(const char* call, Site site, int64_t count)
{
    enter(call, site);
    if (count < 0) fault("is given a count of {}", count);
    return {kWidth<T, U>, uint64_t(count)};
}

// Most instructions keep the number of repeats in a byte, where 256 silently becomes 0.
template <bool kSetsMask, typename T, typename U = T>
Lanes masked(const char* call, Site site, Mask mask, int64_t repeats, int64_t most = AscendC::MAX_REPEAT_TIMES)
{
    const Core& state = enter(call, site);
    if (kSetsMask) set_mask(mask, kWidth<T, U>);
    if (state.mask_is_count) return {kWidth<T, U>, uint32_t(state.mask[0])};
    if (repeats < 0 || repeats > most) fault("is given {} repeats; it takes 0 to {}", repeats, most);
    return {kWidth<T, U>, uint64_t(repeats) * kWidth<T, U>, {state.mask[0], state.mask[1]}};
}

// In blocks.
struct Strides {
    uint64_t block, repeat;
};

// An operand, checked for all of its lanes at once.
template <typename T>
class Operand {
public:
    Operand(const char* role, Access access, const AscendC::LocalTensor<T>& tensor, const Lanes& lanes, Strides strides)
        : strides_(strides)
    {
        uint64_t end = 0;
        // Only the last repeat can be short, so the furthest element is in one of the last two.
        for (uint64_t last = lanes.repeats(), repeat = last < 2 ? 0 : last - 2; repeat < last; ++repeat) {
            lanes.each(repeat, [&](uint32_t lane) {
                if (offset(repeat, lane) >= end) end = offset(repeat, lane) + sizeof(T);
            });
        }
        data_ = tensor.view.reach(role, end, access);
    }

    T get(uint64_t repeat, uint32_t lane) const { return load<T>(data_ + offset(repeat, lane)); }
    void set(uint64_t repeat, uint32_t lane, T value) const { store(data_ + offset(repeat, lane), value); }

private:
    uint64_t offset(uint64_t repeat, uint32_t lane) const
    {
        const uint64_t byte = lane * sizeof(T);
        return (repeat * strides_.repeat + byte / kBlockBytes * strides_.block) * kBlockBytes + byte % kBlockBytes;
    }

    Strides strides_;
    uint8_t* data_;
};

template <typename T>
Strides dense(const Lanes& lanes)
{
    return {1, lanes.width * sizeof(T) / kBlockBytes};
}

template <typename T>
Operand<T> source(const AscendC::LocalTensor<T>& tensor, const Lanes& lanes, Strides strides)
{
    return {"source", Access::kRead, tensor, lanes, strides};
}

template <typename T>
Operand<T> source(const AscendC::LocalTensor<T>& tensor, const Lanes& lanes)
{
    return source(tensor, lanes, dense<T>(lanes));
}

// A scalar in the place of an operand.
template <typename T>
struct Uniform {
    T value;
    T get(uint64_t, uint32_t) const { return value; }
};

template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, double>>>
Uniform<T> source(T scalar, const Lanes&, Strides = {})
{
    return {scalar};
}

// Sets each lane to `compute(repeat, lane)`. A repeat reads all that it needs before it writes.
template <typename T, typename Compute>
void fill(const AscendC::LocalTensor<T>& dst, const Lanes& lanes, Strides strides, Compute compute)
{
    const Operand<T> out("destination", Access::kWrite, dst, lanes, strides);
    T results[kWidth<T>];
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        lanes.each(repeat, [&](uint32_t lane) { results[lane] = static_cast<T>(compute(repeat, lane)); });
        lanes.each(repeat, [&](uint32_t lane) { out.set(repeat, lane, results[lane]); });
    }
}

template <typename T, typename Function, typename... Sources>
void elementwise(
    const AscendC::LocalTensor<T>& dst,
    const Lanes& lanes,
    Strides strides,
    Function function,
    const Sources&... sources)
{
    fill(dst, lanes, strides, [&](uint64_t repeat, uint32_t lane) { return function(sources.get(repeat, lane)...); });
}

// The room that a call needs for its own work depends on the CANN release, so only the start is checked.
template <typename T>
void check_scratch(const AscendC::LocalTensor<T>& scratch)
{
    scratch.view.reach("temporary buffer", 1, Access::kWrite);
}

}  // namespace opgen::host

namespace AscendC {

inline void SetMaskCount() { emu::core().mask_is_count = true; }
inline void SetMaskNorm() { emu::core().mask_is_count = false; }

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
