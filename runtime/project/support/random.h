// The seed and the offset that a random kernel takes.

#pragma once

#include "torch_npu/csrc/aten/NPUGeneratorImpl.h"

namespace opgen {

struct Philox {
    int64_t seed;
    int64_t offset;
};

// Takes `increment` steps from the generator, or from the current NPU's default one.
inline Philox philox(const c10::optional<at::Generator>& generator, int64_t increment)
{
    auto* const source =
        at::get_generator_or_default<at_npu::NPUGeneratorImpl>(generator, at_npu::detail::getDefaultNPUGenerator());
    const std::lock_guard<std::mutex> lock(source->mutex_);
    const auto [seed, offset] = source->philox_engine_inputs(increment);
    return {static_cast<int64_t>(seed), static_cast<int64_t>(offset)};
}

inline Philox philox(int64_t increment) { return philox(c10::nullopt, increment); }

}  // namespace opgen
