#pragma once
using int64_t = long;
namespace at {
struct Tensor {};
}

#define JOIN_(first, second) first##second
#define JOIN(first, second) JOIN_(first, second)

// What a call quietly finds if its slice lacks the op.
int64_t npu_scale(...);
int64_t npu_shift(...);
