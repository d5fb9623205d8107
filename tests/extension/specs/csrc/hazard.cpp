// A launch that skips the task queue, and a gate that holds the queue so that it always gets ahead.

#include <atomic>
#include <thread>

#include <torch/library.h>

#include "opgen/launch.h"

namespace {

std::atomic<bool> is_held{false};

void hold_queue()
{
    is_held = true;
    at_npu::native::OpCommand::RunOpApiV2("gate", [] {
        while (is_held) {
            std::this_thread::yield();
        }
        return 0;
    });
}

void release_queue() { is_held = false; }

at::Tensor unqueued(const at::Tensor& x, const at::Tensor& y, int64_t by)
{
    using opgen::Memory;
    const auto memory = [](const at::Tensor& tensor) { return Memory{"tensor", tensor.data_ptr(), tensor.nbytes(), true}; };
    void* const library = dlopen((opgen::own_folder() + "/libkernel_shift.ascend910b.so").c_str(), RTLD_NOW);
    using Launcher = int (*)(uint32_t, void*, Memory, Memory, Memory, int8_t, uint16_t);
    const auto launch = reinterpret_cast<Launcher>(dlsym(library, "opgen_launch_shifted"));
    at::Tensor out = at::empty_like(x);
    TORCH_CHECK(launch(2, c10_npu::getCurrentNPUStream().stream(false), memory(x), memory(y), memory(out), by, x.numel()) == 0);
    return out;
}

}  // namespace

TORCH_LIBRARY(hazard, library)
{
    library.def("hold_queue", hold_queue).def("release_queue", release_queue).def("unqueued", unqueued);
    // `sound` is bound to this op, whose own kernel has another C++ signature.
    library.def("by_value(Tensor x, Tensor y, Scalar alpha=2) -> Tensor");
    library.impl("by_value", c10::kCPU, [](at::Tensor x, at::Tensor y, const at::Scalar& alpha) { return x - y * alpha; });
}
