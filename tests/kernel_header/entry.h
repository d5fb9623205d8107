// Launches a test kernel by its name, directly or through torch_npu's task queue.
#pragma once

#include <functional>

#include "cases.h"

inline bool has_auto_sync = true;
#define OPGEN_AUTO_SYNC has_auto_sync
#include "opgen_host_launch.h"

namespace at_npu::native {
// torch_npu's own header takes 20 seconds to compile.
struct OpCommand {
  __attribute__((weak, visibility("default"))) static void RunOpApiV2(const std::string&, const std::function<int()>&, bool);
};
}  // namespace at_npu::native

extern "C" __attribute__((visibility("default"))) int launch(const char* name, uint32_t blocks, void* stream, bool is_queued, GM_ADDR x, uint64_t x_bytes,
                      GM_ADDR y, uint64_t y_bytes, GM_ADDR z, uint64_t z_bytes, uint32_t n, const char* accepted, bool auto_sync,
                      bool is_deterministic) {
  has_auto_sync = auto_sync;
  const std::function<int()> start = [=, name = std::string(name), accepted = std::string(accepted), kernel = kernels.at(name)] {
    const bool is_workspace = name == "workspace_at";
    return opgen::host::launch(name.c_str(), blocks, stream,
                               {{"x", x, x_bytes, false}, {"y", y, y_bytes, false}, {is_workspace ? "workspace" : "z", z, z_bytes, true, is_workspace}},
                               [=] { opgen::host::on_this_core(kernel)(x, y, z, n); }, accepted.c_str(), is_deterministic);
  };
  if (!is_queued) return start();
  at_npu::native::OpCommand::RunOpApiV2(name, start, false);
  return 0;
}
