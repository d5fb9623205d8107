// The chip that is present, and the folder in which the kernels for it are installed.

#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include <c10/util/Exception.h>
#include <c10/util/StringUtil.h>

// Each library that includes this keeps its own copy, and so finds its own folder.
#pragma GCC visibility push(hidden)
namespace opgen {

inline std::string own_folder()
{
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&own_folder), &library);
    const std::string path = library.dli_fname == nullptr ? "" : library.dli_fname;
    return path.substr(0, path.rfind('/'));
}

// One of CANN's functions, or null if this release lacks it. torch_npu has loaded CANN, so nothing links against it.
template <class Function>
Function* cann_function(const char* name)
{
    void* const cann = dlopen("libascendcl.so", RTLD_LAZY);
    return cann == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(cann, name));
}

// As in "Ascend910B3".
inline const std::string& chip()
{
    static const std::string name = [] {
        const auto ask = cann_function<const char*()>("aclrtGetSocName");
        const char* const answer = ask == nullptr ? nullptr : ask();
        TORCH_CHECK(answer != nullptr, "CANN does not say which chip this is");
        return std::string(answer);
    }();
    return name;
}

struct Family {
    std::string_view prefix, name;
    // Whether one core has both the cube unit and the vector unit.
    bool is_coupled;
    int64_t ub_bytes, system_workspace_bytes;
};

inline Family family()
{
    static constexpr Family kFamilies[] = {
        // These rows are generated from opgen's soc.rs.
        {"Ascend910_93", "ascend910_93", false, 192 << 10, 16 << 20},
        {"Ascend910_95", "ascend950", false, 248 << 10, 16 << 20},
        {"Ascend910B", "ascend910b", false, 192 << 10, 16 << 20},
        {"Ascend310P", "ascend310p", true, 256 << 10, 2 << 20},
        {"Ascend310B", "ascend310b", true, 248 << 10, 16 << 20},
        {"Ascend950", "ascend950", false, 248 << 10, 16 << 20},
        {"Ascend910", "ascend910", true, 256 << 10, 16 << 20},
        // The generated rows end here.
    };
    // The first prefix that fits decides. A bare "Ascend910B" is a first-generation chip.
    const std::string_view name = chip() == "Ascend910B" ? std::string_view("Ascend910") : chip();
    const auto fits = [&](const Family& known) { return name.rfind(known.prefix, 0) == 0; };
    const Family* const found = std::find_if(std::begin(kFamilies), std::end(kFamilies), fits);
    return found != std::end(kFamilies) ? *found : Family{name, name, false, 256 << 10, 16 << 20};
}

// As in "ascend910b".
inline std::string_view soc() { return family().name; }

// The bytes that CANN keeps for itself at the start of a kernel's workspace.
inline int64_t system_workspace_size() { return family().system_workspace_bytes; }

inline void require_soc(const char* op, std::initializer_list<std::string_view> socs)
{
    TORCH_CHECK_NOT_IMPLEMENTED(
        std::find(socs.begin(), socs.end(), soc()) != socs.end(), op, " does not run on this chip, ", chip(), " (",
        soc(), "); it is only for ", c10::Join(", ", socs));
}

}  // namespace opgen
#pragma GCC visibility pop
