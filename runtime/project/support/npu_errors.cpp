#include "opgen/npu_errors.h"

#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <map>
#include <sstream>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"
#include "torch_npu/csrc/core/npu/register/OptionsManager.h"

// torch_npu takes an uncaught error for the application's own unless the line has exactly this form.
std::string formatErrorCode(SubModule module, ErrCode code)
{
    constexpr const char* kModules[] = {"PTA", "OPS", "DIST", "GRAPH", "PROF"};
    static const std::map<ErrCode, const char*> meanings = {
        {ErrCode::SUC, "success"},
        {ErrCode::PARAM, "invalid parameter"},
        {ErrCode::TYPE, "invalid type"},
        {ErrCode::VALUE, "invalid value"},
        {ErrCode::PTR, "invalid pointer"},
        {ErrCode::INTERNAL, "internal error"},
        {ErrCode::MEMORY, "memory error"},
        {ErrCode::NOT_SUPPORT, "feature not supported"},
        {ErrCode::NOT_FOUND, "resource not found"},
        {ErrCode::UNAVAIL, "resource unavailable"},
        {ErrCode::SYSCALL, "system call failed"},
        {ErrCode::TIMEOUT, "timeout error"},
        {ErrCode::PERMISSION, "permission error"},
        {ErrCode::ACL, "call acl api failed"},
        {ErrCode::HCCL, "call hccl api failed"},
        {ErrCode::GE, "call ge api failed"},
    };
    const char* const compact = std::getenv("TORCH_NPU_COMPACT_ERROR_OUTPUT");
    if (compact != nullptr && std::atoi(compact) != 0) {
        return "";
    }
    int32_t device = -1;
    c10_npu::GetDevice(&device);
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    std::ostringstream line;
    line << "\n[ERROR] " << std::put_time(localtime_r(&now, &local), "%Y-%m-%d-%H:%M:%S") << " (PID:" << getpid()
         << ", Device:" << device << ", RankID:" << c10_npu::option::OptionsManager::GetRankId() << ") ERR"
         << std::setfill('0') << std::setw(5) << static_cast<int>(module) * 1000 + static_cast<int>(code) << ' '
         << kModules[static_cast<int>(module)] << ' ' << meanings.at(code);
    return line.str();
}
