// The macros with which a fork's adapters launch kernels. The fork's own need much that torch_npu does not export.

#pragma once

#undef EXEC_NPU_CMD
#undef EXEC_NPU_NO_FORMAT_CHECK_CMD
#include "opgen/aclnn.h"

namespace opgen::fork {

// A launch that has run, with its arguments as the kernel got them. A kernel may have changed a tensor's sizes there.
template <class... Arguments>
class Finished {
public:
    explicit Finished(const Kernel& kernel, const Arguments&... arguments) : passed_(descriptors_->of(arguments)...)
    {
        std::apply([&](auto... passed) { launch(kernel, passed...); }, passed_);
        c10_npu::getCurrentNPUStream().synchronize();
    }

    template <size_t Index>
    aclTensor* Get() const
    {
        return static_cast<aclTensor*>(std::get<Index>(passed_));
    }

private:
    std::unique_ptr<Descriptors> descriptors_ = std::make_unique<Descriptors>();
    std::tuple<decltype(std::declval<Descriptors&>().of(std::declval<const Arguments&>()))...> passed_;
};

}  // namespace opgen::fork

#undef EXEC_NPU_CMD_SYNC
#define EXEC_NPU_CMD_SYNC(kernel, ...) ::opgen::fork::Finished(OPGEN_KERNEL_NAMED(kernel), __VA_ARGS__)

// These differ only in how torch_npu caches and queues a launch.
#undef EXEC_NPU_CMD_V1
#undef EXEC_NPU_CMD_V2
#undef EXEC_NPU_CMD_EXT
#undef EXEC_NPU_NO_FORMAT_CHECK_CMD_V1
#undef EXEC_NPU_NO_FORMAT_CHECK_CMD_V2
#define EXEC_NPU_CMD_V1 EXEC_NPU_CMD
#define EXEC_NPU_CMD_V2 EXEC_NPU_CMD
#define EXEC_NPU_CMD_EXT EXEC_NPU_CMD
#define EXEC_NPU_NO_FORMAT_CHECK_CMD_V1 EXEC_NPU_CMD
#define EXEC_NPU_NO_FORMAT_CHECK_CMD_V2 EXEC_NPU_CMD

// These bring a workspace, and get a new one instead.
#undef EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD
#undef EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD_V1
#undef EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD_V2
#define EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD(kernel, workspace, size, ...) EXEC_NPU_CMD(kernel, __VA_ARGS__)
#define EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD_V1 EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD
#define EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD_V2 EXEC_UPDATE_NPU_NO_FORMAT_CHECK_CMD

#ifdef OPGEN_HOST
// On the host it is the op's `reference` that stands in for a missing kernel. The fallback still has to compile.
#undef DO_COMPATIBILITY
#undef DO_COMPATIBILITY_COMMON
#define DO_COMPATIBILITY(kernel, ...) \
    do {                              \
        if (false) {                  \
            return __VA_ARGS__;       \
        }                             \
    } while (false)
#define DO_COMPATIBILITY_COMMON DO_COMPATIBILITY
#endif

// torch_npu's logger is not exported.
#undef OP_EXEC_LOG
#undef OP_EXEC_LOG_WITH_TASK_QUEUE
#define OP_EXEC_LOG(...) static_cast<void>(0)
#define OP_EXEC_LOG_WITH_TASK_QUEUE(...) static_cast<void>(0)
