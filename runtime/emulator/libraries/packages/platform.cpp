// What a package's tiling asks about the chip. `platform_ascendc` is a static library, so a package that was linked
// against CANN has its own, which asks `fe`. One that was linked without CANN asks `platform_ascendc` here.

// CANN's strings are of the older kind, whichever torch has. None of them leaves this file.
#undef _GLIBCXX_USE_CXX11_ABI
#define _GLIBCXX_USE_CXX11_ABI 0

#include <cstdio>
#include <map>
#include <mutex>

#include "../../chips.h"
#include "acl/runtime.h"

extern "C" const char* aclrtGetSocName();
extern "C" void opgenTraceGiveUp(const char* function);

namespace opgen_host {
namespace {

const opgen::host::Chip& chip() { return opgen::host::chip_named(aclrtGetSocName()); }

uint32_t vector_cores() { return chip().is_coupled ? chip().cube_cores : chip().vector_cores; }

template <class Key, class Value>
Value answer(const std::map<Key, Value>& known, const Key& question, const std::string& asked)
{
    if (known.count(question) == 0) opgenTraceGiveUp(asked.c_str());
    return known.at(question);
}

// The kinds are numbered as in CoreMemType. L0A and L0B are the same on every chip.
uint64_t memory_bytes(int kind)
{
    const auto& of = chip();
    const std::map<int, uint64_t> bytes{{0, 64 << 10},    {1, 64 << 10},    {2, of.l0c_bytes},
                                        {3, of.l1_bytes}, {4, of.l2_bytes}, {5, of.ub_bytes}};
    return answer(bytes, kind, "GetCoreMemSize(" + std::to_string(kind) + ")");
}

}  // namespace

EXPORT Status rtGetSocVersion(char* name, uint32_t room)
{
    std::snprintf(name, room, "%s", aclrtGetSocName());
    return kOk;
}

// The keys are those of aclrtDevAttr.
EXPORT Status aclrtGetDeviceInfo(uint32_t, int attribute, int64_t* value)
{
    const auto& of = chip();
    const std::map<int, int64_t> values{
        {101, of.cube_cores}, {102, of.cube_cores}, {201, of.vector_cores}, {204, of.ub_bytes}, {302, of.l2_bytes}};
    // torch_npu asks too, and copes with an attribute that a driver lacks.
    if (values.count(attribute) == 0) return kUnsupported;
    *value = values.at(attribute);
    return kOk;
}

}  // namespace opgen_host

using namespace opgen_host;

namespace fe {

enum class LocalMemType;

struct SHARED PlatFormInfos {
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value);
    void GetLocalMemSize(const LocalMemType& kind, uint64_t& bytes);
    uint32_t GetCoreNum() const;
    void SetCoreNumByCoreType(const std::string&);
};

struct SHARED PlatformInfoManager {
    static PlatformInfoManager& Instance();
    uint32_t InitRuntimePlatformInfos(const std::string&);
    uint32_t GetRuntimePlatformInfosByDevice(const uint32_t&, PlatFormInfos&, bool);
};

bool PlatFormInfos::GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value)
{
    const std::map<std::string, std::string> values{
        {"Short_SoC_version", chip().arch == 3510 ? "Ascend950" : std::string(chip().prefix)},
        {"NpuArch", std::to_string(chip().arch)},
        {"core_type_list", chip().is_coupled ? "AiCore" : "CubeCore,VectorCore"},
        {"ai_core_cnt", std::to_string(chip().cube_cores)},
        {"cube_core_cnt", std::to_string(chip().cube_cores)},
        {"vector_core_cnt", std::to_string(chip().vector_cores)},
    };
    value = answer(values, key, "the platform's " + label + "." + key);
    return true;
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& kind, uint64_t& bytes) { bytes = memory_bytes(int(kind)); }
uint32_t PlatFormInfos::GetCoreNum() const { return vector_cores(); }
void PlatFormInfos::SetCoreNumByCoreType(const std::string&) {}

PlatformInfoManager& PlatformInfoManager::Instance()
{
    static PlatformInfoManager manager;
    return manager;
}

uint32_t PlatformInfoManager::InitRuntimePlatformInfos(const std::string&) { return kOk; }
uint32_t PlatformInfoManager::GetRuntimePlatformInfosByDevice(const uint32_t&, PlatFormInfos&, bool) { return kOk; }

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType;

// It has the layout of CANN's, since a package's own copy of a method may be called on it.
struct SHARED PlatformAscendC {
    fe::PlatFormInfos* infos = new fe::PlatFormInfos;
    uint32_t reserved_bytes = 0;

    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    uint32_t GetLibApiWorkSpaceSize() const;
    uint32_t GetCurNpuArch() const;
    int GetSocVersion() const;
    void GetCoreMemSize(const CoreMemType& kind, uint64_t& bytes) const;
};

uint32_t PlatformAscendC::GetCoreNum() const { return vector_cores(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return chip().cube_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return vector_cores(); }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return chip().system_workspace_bytes; }
uint32_t PlatformAscendC::GetCurNpuArch() const { return chip().arch; }
void PlatformAscendC::GetCoreMemSize(const CoreMemType& kind, uint64_t& bytes) const
{
    bytes = memory_bytes(int(kind));
}

// The values are those of CANN's SocVersion.
int PlatformAscendC::GetSocVersion() const
{
    const std::map<int, int> versions{{2201, 1}, {2002, 2}, {3510, 4}, {0, chip().prefix == "Ascend310B" ? 3 : 0}};
    return versions.at(chip().arch);
}

// CANN's header has GetInstance inline, and that uses these three.
struct SHARED PlatformAscendCManager {
    static PlatformAscendC* platformInfo;
    static std::mutex platformInitMtx;
    static PlatformAscendC* PlatformAscendCManagerInit(const char*);
};

PlatformAscendC* PlatformAscendCManager::platformInfo = nullptr;
std::mutex PlatformAscendCManager::platformInitMtx;
PlatformAscendC* PlatformAscendCManager::PlatformAscendCManagerInit(const char*)
{
    return platformInfo = new PlatformAscendC;
}

}  // namespace platform_ascendc
