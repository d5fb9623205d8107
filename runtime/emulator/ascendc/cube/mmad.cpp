// Mmad. The left matrix's fractals run along k and then down m. The right's hold its columns as rows, and run along n
// and then down k. Those of the sums run down m and then along n.
#include <cstring>

#include "unit.h"

namespace opgen::host {
namespace {

// Widens fractals, and puts their rows together. The steps count fractals in the source.
void arrange_rows(
    Element element,
    const uint8_t* from,
    uint64_t down,
    uint64_t across,
    uint64_t row_step,
    uint64_t column_step,
    float* to)
{
    const uint64_t width = kBlockBytes * 8 / bits_of(element);
    float fractal[2 * kFractalBytes];
    for (uint64_t row = 0; row < down; ++row) {
        for (uint64_t column = 0; column < across; ++column) {
            widen(element, from + (row * row_step + column * column_step) * kFractalBytes, fractal, kSide * width);
            float* const corner = to + (row * kSide * across + column) * width;
            // A copy of a fixed size is a few instructions.
            for (uint64_t at = 0; at < width; at += 8) {
                for (uint64_t line = 0; line < kSide; ++line)
                    std::memcpy(corner + line * across * width + at, fractal + line * width + at, 8 * sizeof(float));
            }
        }
    }
}

// Each two elements of a sparse matrix stand for four. The first is among the first three, and the second among the
// last three.
const float* expand(const float* kept, const LocalView& right, uint64_t n, uint64_t depth)
{
    const std::vector<uint8_t>& places = cube_unit().sparse_places;
    if (places.empty()) fault("comes before any LoadDataWithSparse");
    float* const whole = scratch<float, struct Expanded>(2 * n * depth);
    std::fill_n(whole, 2 * n * depth, 0);
    for (uint64_t column = 0; column < n; ++column) {
        for (uint64_t at = 0; at < depth; ++at) {
            const uint64_t byte =
                right.start + right.offset + (at / kBlockBytes * n + column) * kBlockBytes + at % kBlockBytes;
            const uint32_t place = places[byte / 4] >> byte % 4 * 2 & 3;
            if (place == 3) fault("is given an index of 3; the most is 2");
            whole[2 * (column * depth + at - at % 2) + at % 2 + place] += kept[column * depth + at];
        }
    }
    return whole;
}

// A result starts as nothing, as a bias, or as what is there.
struct Start {
    const uint8_t* bias = nullptr;
    bool adds = false;
};

template <typename Sum>
void accumulate(uint64_t m, uint64_t n, uint64_t k, Factor left, Factor right, Start start, uint8_t* fractals)
{
    Sum* const product = scratch<Sum, struct Summed>(m * n);
    multiply(m, n, k, left, right, product, false);
    for (uint64_t first = 0; first < n; first += kSide, fractals += units(m, kSide) * kSumFractalBytes) {
        for (uint64_t row = 0; row < m; ++row) {
            uint8_t* const place = fractals + row * kSumRowBytes;
            Sum sums[kSide], before[kSide];
            std::memcpy(sums, product + row * n + first, kSumRowBytes);
            if (start.adds || start.bias) {
                std::memcpy(before, start.bias ? start.bias + first * sizeof(Sum) : place, kSumRowBytes);
                for (uint32_t at = 0; at < kSide; ++at) {
                    if constexpr (std::is_integral_v<Sum>) {
                        sums[at] = saturated_sum(before[at], sums[at]);
                    } else {
                        sums[at] += before[at];
                    }
                }
            }
            std::memcpy(place, sums, kSumRowBytes);
        }
    }
}

Start start_of_sums(const Product& product, const AscendC::MmadParams& by, uint64_t n)
{
    if (by.cmatrixInitVal && (product.bias || !by.isBias)) return {};
    if (!product.bias && !by.cmatrixSource) return {nullptr, true};
    const LocalView table{0, core().memory(Hardware::BIAS).bytes, 0, LocalView::kNoSlot, 0, Hardware::BIAS};
    const LocalView& bias = product.bias ? *product.bias : table;
    check_memory(bias, "bias", Hardware::BIAS, Hardware::L0C);
    if (bias.memory != Hardware::L0C) return {read_padded(bias, "bias", n * 4, kSumRowBytes)};
    if (bias.start + bias.offset != product.sums.start + product.sums.offset)
        unsupported("a bias in L0C that is not its result");
    return {nullptr, true};
}

}  // namespace

void multiply_fractals(Site site, const Product& product, const AscendC::MmadParams& by)
{
    constexpr int kMost = 4095, kLeastSelfOrdered = 10;
    if (!enter_cube(product.is_sparse ? "MmadWithSparse" : "Mmad", site, PIPE_M)) return;
    check_memory(product.left, "left matrix", Hardware::L0A);
    check_memory(product.right, "right matrix", Hardware::L0B);
    const LocalView result = sums_in(product.sums, "result");
    if (product.operands == Element::kOther) fault("does not take these dtypes");
    if (std::max({by.m, by.n, by.k}) > kMost)
        fault("is given m, n and k of {}, {} and {}; the most is {}", by.m, by.n, by.k, kMost);
    if (by.m == 0 || by.n == 0 || by.k == 0) return;
    if (product.is_sparse && (by.m == 1 || by.k % 64)) unsupported("an m of 1, or a k that is no multiple of 64");

    const uint64_t width = kBlockBytes * 8 / bits_of(product.operands), deep = units(by.k, width);
    const uint64_t down = units(by.m, kSide), across = units(by.n, kSide), n = across * kSide;
    // A device keeps a product this large in order with those before and after it.
    if (down * across >= kLeastSelfOrdered) barrier(PIPE_M);

    // With one row, the left matrix is a plain vector. Otherwise the rows and columns that pad it are computed too.
    const uint64_t m = by.m == 1 ? 1 : down * kSide;
    float* const left = scratch<float, struct Left>(m * deep * width);
    if (m == 1) {
        widen(
            product.operands, read_padded(product.left, "left matrix", deep * kBlockBytes, kFractalBytes), left,
            deep * width);
    } else {
        const uint64_t step = by.kDirectionAlign && product.operands == Element::kFloat ? units(deep, 2) * 2 : deep;
        const uint64_t bytes = ((down - 1) * step + deep) * kFractalBytes;
        arrange_rows(
            product.operands, read_padded(product.left, "left matrix", bytes, kFractalBytes), down, deep, step, 1,
            left);
    }
    const uint64_t right_deep = product.is_sparse ? deep / 2 : deep;
    float* const stored = scratch<float, struct Right>(n * right_deep * width);
    const uint8_t* const fractals =
        read_padded(product.right, "right matrix", right_deep * across * kFractalBytes, kFractalBytes);
    arrange_rows(product.operands, fractals, across, right_deep, 1, across, stored);
    const float* const right = product.is_sparse ? expand(stored, product.right, n, right_deep * width) : stored;

    const Start start = start_of_sums(product, by, n);
    const uint64_t bytes = down * across * kSumFractalBytes;
    uint8_t* const sums = result.locate("result", bytes, Access::kWrite, kSumFractalBytes);
    pass_unit_flags(by.unitFlag, sums, bytes);
    if (start.adds) touch_padded(sums, kBlockBytes, kBlockBytes);
    touch(sums, bytes, Access::kWrite);
    const uint32_t pitch = deep * width;
    (sum_of(product.operands) == Element::kFloat ? accumulate<float> : accumulate<int32_t>)(m, n, by.k, {left, pitch},
                                                                                            {right, pitch, true}, start,
                                                                                            sums);
}

}  // namespace opgen::host
