// Devices, versions and settings: what torch_npu asks for as it starts.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>

#include "../../chips.h"
#include "acl/runtime.h"

namespace opgen_host {
namespace {

// The layout of aclCANNPackageVersion.
struct PackageVersion {
    char full[128], major[64], minor[64], release[64], patch[64], reserved[128];
};

thread_local int device = -1;
std::atomic<bool> has_default_device = false;
// The stream whose core limits hold for what this thread plans and launches.
thread_local Stream* limiting_stream = nullptr;

// A device's context is the address of its flag.
std::atomic<bool> in_use[kDeviceCount];

// Never destroyed, here and in the other files, because torch_npu still calls in while the process exits.
auto& settings_mutex = *new std::mutex;
auto& parameters = *new std::map<int, int64_t>;
auto& stream_limits = *new std::map<std::pair<Stream*, int>, uint32_t>;
// ACL_OP_JIT_COMPILE is off, or torch_npu would not call aclnn kernels.
auto& compile_options = *new std::map<int, std::string>{{10, "disable"}};

std::string choose_soc()
{
    const char* chosen = std::getenv("OPGEN_HOST_SOC");
    const std::string name = chosen && *chosen ? chosen : "Ascend910B1";
    // On a 310P, torch_npu otherwise applies the option above to its first thread only, and not to autograd's.
    if (name.rfind("Ascend310P", 0) == 0) setenv("ACL_OP_INIT_MODE", "0", /*overwrite=*/0);
    return name;
}

auto& soc = *new std::string(choose_soc());

const opgen::host::Chip& chip() { return opgen::host::chip_named(soc); }

const char* cann_version()
{
    const char* chosen = std::getenv("OPGEN_HOST_CANN");
    return chosen && *chosen && std::strlen(chosen) < 64 ? chosen : "8.5.0";
}

bool exists(int id) { return id >= 0 && id < kDeviceCount; }

Status no_such_device(int id)
{
    return fail(
        kInvalidDevice, "there is no device " + std::to_string(id) + "; there are " + std::to_string(kDeviceCount));
}

// Of a stream, or with none of a device, which has all its cores.
Status core_limit(Stream* stream, int kind, uint32_t* cores)
{
    if (kind != 0 && kind != 1) return fail(kInvalidParameter, "unknown kind of core");
    std::lock_guard lock(settings_mutex);
    const auto limit = stream_limits.find({stream, kind});
    *cores = limit != stream_limits.end() ? limit->second : kind == 0 ? chip().cube_cores : chip().vector_cores;
    return kOk;
}

}  // namespace

int current_device() { return device; }

int device_to_use()
{
    if (device < 0 && has_default_device) in_use[device = 0] = true;
    return device;
}

// Where torch_npu puts off setting a device, its settings name device 0 for the calls that come before that.
EXPORT Status aclInit(const char* path)
{
    std::string settings;
    std::getline(std::ifstream(path ? path : ""), settings, '\0');
    has_default_device = settings.find("\"defaultDevice\"") != std::string::npos;
    return kOk;
}

EXPORT Status aclsysGetCANNVersion(int, PackageVersion* version)
{
    *version = {};
    std::strcpy(version->full, cann_version());
    std::sscanf(version->full, "%[^.].%[^.].%[^.]", version->major, version->minor, version->release);
    return kOk;
}

EXPORT Status aclsysGetVersionStr(char*, char* version)
{
    std::strcpy(version, cann_version());
    return kOk;
}

EXPORT const char* aclrtGetSocName() { return soc.c_str(); }

EXPORT Status aclrtGetDeviceCount(uint32_t* count)
{
    *count = kDeviceCount;
    return kOk;
}

EXPORT Status aclrtSetDevice(int32_t id)
{
    if (!exists(id)) return no_such_device(id);
    device = id;
    in_use[id] = true;
    return kOk;
}

EXPORT Status aclrtGetDevice(int32_t* id)
{
    if (device < 0) return kNoContext;
    *id = device;
    return kOk;
}

EXPORT Status aclrtGetCurrentContext(std::atomic<bool>** context)
{
    if (device < 0) return kNoContext;
    *context = &in_use[device];
    return kOk;
}

EXPORT Status aclrtSetCurrentContext(std::atomic<bool>* context)
{
    return context ? aclrtSetDevice(context - in_use) : fail(kNoContext, "the context is null");
}

EXPORT Status aclrtGetPrimaryCtxState(int32_t id, uint32_t*, int32_t* active)
{
    if (!exists(id)) return no_such_device(id);
    *active = in_use[id];
    return kOk;
}

EXPORT Status aclrtDeviceCanAccessPeer(int32_t* can, int32_t id, int32_t peer)
{
    *can = exists(id) && exists(peer) && id != peer;
    return kOk;
}

EXPORT Status aclGetDeviceCapability(uint32_t, int capability, int64_t* value)
{
    const int64_t values[] = {chip().cube_cores, chip().vector_cores, chip().l2_bytes};
    if (capability < 0 || capability > 2) return fail(kInvalidParameter, "unknown device capability");
    *value = values[capability];
    return kOk;
}

EXPORT Status aclrtGetDeviceInfo(uint32_t id, int attribute, int64_t* value)
{
    // By their numbers in aclrtDevAttr.
    const std::map<int, int64_t> values{{101, chip().cube_cores}, {102, chip().cube_cores}, {201, chip().vector_cores},
                                        {204, chip().ub_bytes},   {301, capacity()},        {302, chip().l2_bytes},
                                        {601, chip().arch}};
    if (!exists(id)) return no_such_device(id);
    const auto found = values.find(attribute);
    if (found == values.end()) return unsupported(("aclrtGetDeviceInfo of " + std::to_string(attribute)).c_str());
    *value = found->second;
    return kOk;
}

EXPORT Status aclrtGetDeviceResLimit(int32_t id, int kind, uint32_t* cores)
{
    return exists(id) ? core_limit(nullptr, kind, cores) : no_such_device(id);
}

EXPORT Status aclrtGetStreamResLimit(Stream* stream, int kind, uint32_t* cores)
{
    return core_limit(stream, kind, cores);
}

EXPORT Status aclrtSetStreamResLimit(Stream* stream, int kind, uint32_t cores)
{
    uint32_t most = 0;
    if (const Status status = core_limit(nullptr, kind, &most)) return status;
    if (!stream || cores > most) return fail(kInvalidParameter, "a limit is a stream's, and within the chip's cores");
    std::lock_guard lock(settings_mutex);
    stream_limits[{stream, kind}] = cores;
    return kOk;
}

EXPORT Status aclrtResetStreamResLimit(Stream* stream)
{
    std::lock_guard lock(settings_mutex);
    for (const int kind : {0, 1}) stream_limits.erase({stream, kind});
    return kOk;
}

EXPORT Status aclrtUseStreamResInCurrentThread(Stream* stream)
{
    limiting_stream = stream;
    return kOk;
}

EXPORT Status aclrtUnuseStreamResInCurrentThread(Stream*) { return aclrtUseStreamResInCurrentThread(nullptr); }

EXPORT Status aclrtGetResInCurrentThread(int kind, uint32_t* cores) { return core_limit(limiting_stream, kind, cores); }

EXPORT Status aclrtSetSysParamOpt(int option, int64_t value)
{
    std::lock_guard lock(settings_mutex);
    parameters[option] = value;
    return kOk;
}

EXPORT Status aclrtGetSysParamOpt(int option, int64_t* value)
{
    std::lock_guard lock(settings_mutex);
    *value = parameters[option];
    return kOk;
}

EXPORT Status aclSetCompileopt(int option, const char* value)
{
    std::lock_guard lock(settings_mutex);
    compile_options[option] = value;
    return kOk;
}

EXPORT size_t aclGetCompileoptSize(int option)
{
    std::lock_guard lock(settings_mutex);
    return compile_options[option].size() + 1;
}

EXPORT Status aclGetCompileopt(int option, char* value, size_t room)
{
    std::lock_guard lock(settings_mutex);
    if (compile_options[option].size() >= room) return fail(kInvalidParameter, "no room for the option");
    std::strcpy(value, compile_options[option].c_str());
    return kOk;
}

// These have no effect that a host could show.
ACCEPT(aclFinalize)
ACCEPT(aclAppLog)
ACCEPT(aclrtResetDevice)
ACCEPT(aclrtDeviceEnablePeerAccess)
ACCEPT(aclrtSetDeviceSatMode)
ACCEPT(aclrtSetOpExecuteTimeOut)
ACCEPT(aclrtSetOpWaitTimeout)
ACCEPT(aclrtCtxSetSysParamOpt)
ACCEPT(aclrtSetStreamFailureMode)
ACCEPT(aclrtSetStreamAttribute)
ACCEPT(aclrtSetStreamOverflowSwitch)
ACCEPT(aclrtGetLastError)
ACCEPT(aclrtPeekAtLastError)
ACCEPT(aclmdlRICaptureThreadExchangeMode)
ACCEPT(HcclSetConfig)
ACCEPT(MsprofRegisterCallback)

}  // namespace opgen_host
