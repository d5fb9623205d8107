// The loops over floats that most of a kernel's time goes to. Each gives the same numbers on every CPU.
#pragma once

#include <cstdint>

namespace opgen::host {

void widen_halves(const uint16_t* from, float* to, uint64_t count);
void widen_bfloats(const uint16_t* from, float* to, uint64_t count);

// These round to the nearest, and a tie to the even.
void narrow_to_halves(const float* from, uint16_t* to, uint64_t count);
void narrow_to_bfloats(const float* from, uint16_t* to, uint64_t count);

void exponentiate(const float* from, float* to, uint64_t count);

}  // namespace opgen::host
