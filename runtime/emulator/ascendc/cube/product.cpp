#include "product.h"

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "../machine/floats.h"
#include "unit.h"

namespace opgen::host {

bool source_has_product = false;

namespace {

// Every build of torch has a BLAS, within its library or linked to it.
struct Blas {
    // clang-format off
    void (*sgemm)(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*,
                  const float*, const int*, const float*, float*, const int*, size_t, size_t);
    // clang-format on
    int (*get_threads)();
    void (*set_threads)(int);

    Blas()
    {
        // With no torch the handle is null, which stands for the whole program.
        void* const torch = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
        sgemm = reinterpret_cast<decltype(sgemm)>(dlsym(torch, "sgemm_"));
        get_threads = reinterpret_cast<decltype(get_threads)>(dlsym(torch, "omp_get_max_threads"));
        set_threads = reinterpret_cast<decltype(set_threads)>(dlsym(torch, "omp_set_num_threads"));
    }
};

// HF32 is a float with 11 bits of fraction.
float to_hf32(float value, bool ties_go_to_zero)
{
    constexpr uint32_t kDropped = 12, kHalfway = 1 << (kDropped - 1);
    const auto bits = same_bits<uint32_t>(value);
    const uint32_t rounded = (bits + kHalfway - 1 + (!ties_go_to_zero && bits >> kDropped & 1)) >> kDropped << kDropped;
    return value != value ? value : same_bits<float>(rounded);
}

// A quantizer has a scale with 10 bits of fraction, then a shift, a signed offset, and whether its result is signed.
template <typename Sum>
void quantize(const Conversion& how, const Sum* from, void* to, uint64_t count)
{
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t quantizer = how.quantizers[how.is_by_column() ? i : 0];
        if (std::is_integral_v<Sum> && quantizer >> 36 & 1) unsupported("a quantizer that shifts, by its bit 36");
        const float scale = same_bits<float>(uint32_t(quantizer) >> 13 << 13);
        const float scaled = (how.rectifies && from[i] < 0 ? 0 : float(from[i])) * scale;
        if (how.to == Element::kHalf) {
            static_cast<half*>(to)[i] = scaled;
            continue;
        }
        const int whole = scaled == scaled ? int(std::nearbyint(std::clamp(scaled, -256.f, 255.f))) : 0;
        const int offset = int64_t(quantizer << 18) >> 55, lowest = quantizer >> 46 & 1 ? -128 : 0;
        static_cast<uint8_t*>(to)[i] = std::clamp(whole + offset, lowest, lowest + 255);
    }
}

template <typename Sum>
const Sum* rectified(const void* from, uint64_t count)
{
    Sum* const kept = scratch<Sum, struct Rectified>(count);
    std::transform(static_cast<const Sum*>(from), static_cast<const Sum*>(from) + count, kept, [](Sum sum) {
        return sum < 0 ? 0 : sum;
    });
    return kept;
}

bool suits(const Conversion& how)
{
    const bool is_float = how.from == Element::kFloat, is_whole = how.from == Element::kInt32;
    const bool is_to_byte = how.to == Element::kInt8 || how.to == Element::kUint8;
    switch (how.mode) {
        case NoQuant:
            return (is_float || is_whole) && how.to == how.from;
        case F322F16:
            return is_float && how.to == Element::kHalf;
        case F322BF16:
            return is_float && how.to == Element::kBfloat16;
        case DEQF16:
        case VDEQF16:
            return is_whole && how.to == Element::kHalf;
        case QF322B8_PRE:
        case VQF322B8_PRE:
            return is_float && is_to_byte;
        case REQ8:
        case VREQ8:
            return is_whole && is_to_byte;
    }
    return false;
}

}  // namespace

void widen(Element element, const void* from, float* to, uint64_t count)
{
    const auto* const bytes = static_cast<const int8_t*>(from);
    if (element == Element::kHalf) return widen_halves(static_cast<const uint16_t*>(from), to, count);
    if (element == Element::kBfloat16) return widen_bfloats(static_cast<const uint16_t*>(from), to, count);
    if (element == Element::kInt8) return void(std::copy_n(bytes, count, to));
    if (element == Element::kInt4) {
        for (uint64_t i = 0; i < count; ++i) to[i] = int8_t(int4b_t(bytes[i / 2] >> i % 2 * 4));
        return;
    }
    std::memcpy(to, from, count * sizeof(float));
    const CubeRegisters& modes = cube_registers();
    if (!modes.rounds_to_hf32) return;
    for (uint64_t i = 0; i < count; ++i) to[i] = to_hf32(to[i], modes.hf32_ties_go_to_zero);
}

void multiply(uint32_t m, uint32_t n, uint32_t k, Factor left, Factor right, float* sums, bool adds)
{
    static const Blas blas;
    if (!blas.sgemm) unsupported("a product needs the BLAS of torch, and this process has no sgemm_");
    if (m == 0 || n == 0) return;
    // Threads cost more than they give on a tile, and their number could change the rounding.
    const int threads = blas.get_threads && blas.set_threads ? blas.get_threads() : 1;
    if (threads != 1) blas.set_threads(1);
    // BLAS keeps matrices by columns, so it is asked for the transpose of the product.
    const int rows = n, columns = m, depth = k, right_pitch = std::max(right.pitch, 1u),
              left_pitch = std::max(left.pitch, 1u);
    const float one = 1, kept = adds;
    blas.sgemm(
        right.is_transposed ? "T" : "N", left.is_transposed ? "T" : "N", &rows, &columns, &depth, &one, right.data,
        &right_pitch, left.data, &left_pitch, &kept, sums, &rows, 1, 1);
    if (threads != 1) blas.set_threads(threads);
}

void multiply(uint32_t m, uint32_t n, uint32_t k, Factor left, Factor right, int32_t* sums, bool adds)
{
    // A product of bytes is at most 2^14, and a float holds every whole number up to 2^24. So a sum of this many is
    // exact in any order.
    constexpr uint32_t kExactDepth = 1 << 10;
    const uint64_t count = uint64_t(m) * n;
    float* const part = scratch<float, struct Part>(count);
    if (!adds) std::fill_n(sums, count, 0);
    for (uint32_t done = 0; done < k; done += kExactDepth) {
        multiply(m, n, std::min(k - done, kExactDepth), left, right, part, false);
        for (uint64_t i = 0; i < count; ++i) sums[i] = saturated_sum(sums[i], int32_t(part[i]));
        left.data += uint64_t(kExactDepth) * (left.is_transposed ? left.pitch : 1);
        right.data += uint64_t(kExactDepth) * (right.is_transposed ? 1 : right.pitch);
    }
}

void convert_sums(const Conversion& how, const void* from, void* to, uint64_t count)
{
    constexpr const char* kModes[] = {"NoQuant",     "F322F16",      "F322BF16", "DEQF16", "VDEQF16",
                                      "QF322B8_PRE", "VQF322B8_PRE", "REQ8",     "VREQ8"};
    if (!suits(how))
        fault(
            "is given a quantPre of {}, which is not for its two dtypes",
            how.mode <= VREQ8 ? kModes[how.mode] : "no known mode");
    const bool is_float = how.from == Element::kFloat;
    if (how.mode >= DEQF16) {
        return is_float ? quantize(how, static_cast<const float*>(from), to, count)
                        : quantize(how, static_cast<const int32_t*>(from), to, count);
    }
    if (how.rectifies)
        from = is_float ? static_cast<const void*>(rectified<float>(from, count)) : rectified<int32_t>(from, count);
    if (how.mode == NoQuant) return void(std::memcpy(to, from, count * sizeof(float)));
    (how.mode == F322F16 ? narrow_to_halves : narrow_to_bfloats)(
        static_cast<const float*>(from), static_cast<uint16_t*>(to), count);
}

}  // namespace opgen::host
