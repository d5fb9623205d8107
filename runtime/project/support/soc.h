// The chip that is present, and the folder in which the kernels for it are installed.

#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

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

// The chip's family, as in "ascend910b".
inline std::string_view soc()
{
    // The first prefix that fits decides. A bare "Ascend910B" is a first-generation chip.
    constexpr std::pair<std::string_view, std::string_view> kFamilies[] = {
        {"Ascend910_93", "ascend910_93"}, {"Ascend910_95", "ascend950"}, {"Ascend950", "ascend950"},
        {"Ascend910B", "ascend910b"},     {"Ascend310P", "ascend310p"},  {"Ascend310B", "ascend310b"},
        {"Ascend910", "ascend910"},
    };
    for (const auto& [prefix, family] : kFamilies) {
        if (chip().compare(0, prefix.size(), prefix) == 0 && (family != "ascend910b" || chip() != prefix)) {
            return family;
        }
    }
    return chip();
}

// The bytes that CANN keeps for itself at the start of a kernel's workspace.
inline int64_t system_workspace_size() { return int64_t{soc() == "ascend310p" ? 2 : 16} << 20; }

inline void require_soc(const char* op, std::initializer_list<std::string_view> socs)
{
    TORCH_CHECK_NOT_IMPLEMENTED(
        std::find(socs.begin(), socs.end(), soc()) != socs.end(), op, " does not run on this chip, ", chip(), " (",
        soc(), "); it is only for ", c10::Join(", ", socs));
}

}  // namespace opgen
#pragma GCC visibility pop
