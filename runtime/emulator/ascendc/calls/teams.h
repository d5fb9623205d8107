// How a kernel says which cores its blocks have. The build puts these calls at its start, from the words of its type.
#pragma once

#include "../cube/product.h"
#include "../machine/launch.h"
#include "system.h"

namespace opgen::host {

constexpr Team team_of(KernelMetaType type)
{
    if (type < KERNEL_TYPE_AIC_ONLY) return {0, 1};
    if (type == KERNEL_TYPE_AIC_ONLY) return {1, 0, false};
    return {1, type == KERNEL_TYPE_MIX_AIC_1_2 ? 2u : type == KERNEL_TYPE_MIX_AIC_1_1 ? 1u : 0u};
}

// bisheng goes by a kernel's instructions. Vector cores that it would leave out find nothing to do.
inline Team inferred_team() { return source_has_product ? Team{1, 2} : Team{0, 1}; }

struct KeyedType {
    uint64_t tiling_key;
    KernelMetaType type;
};

inline bool takes_other_cores(Team usual, std::initializer_list<KeyedType> by_key)
{
    for (const auto& [key, type] : by_key) {
        if (key == core().environment.tiling_key) return takes_other_cores(team_of(type));
    }
    return takes_other_cores(usual);
}

// For a parameter that is marked __kfc_workspace__. An operator's has been split already.
template <typename T>
void split_workspace(T*& workspace)
{
    if (core().environment.has_system_workspace) return;
    AscendC::SetSysWorkspaceForce((uint8_t*)workspace);
    if (workspace) workspace = reinterpret_cast<T*>(user_workspace());
}

}  // namespace opgen::host
