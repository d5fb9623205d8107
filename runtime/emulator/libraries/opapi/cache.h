// The cache of planned launches, as torch_npu uses it. Before it plans, a caller gives a hash of its arguments and the
// addresses of their tensors. A later call with that hash gets the same plan, moved to its own addresses.
//
// It is off unless OPGEN_HOST_CACHE is 1, since a launch from the cache skips the checks of its arguments.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "opapi/arguments.h"

namespace opgen_host {

struct Executor {
    const char* name;
    uint64_t workspace_size;
    std::function<void(bool rehearsal)> run;
};

namespace cache {

// What this thread has said of the call that it is making. A hash of zero asks for no caching.
struct Call {
    uint64_t hash = 0;
    std::vector<void*> addresses;

    // A plan is moved by address, so it serves only calls whose tensors share their memory in the same way.
    std::vector<uint64_t> key() const
    {
        std::vector<uint64_t> key{hash};
        for (void* const address : addresses) {
            key.push_back(std::find(addresses.begin(), addresses.end(), address) - addresses.begin());
        }
        return key;
    }
};

inline thread_local Call call;
inline auto& mutex = *new std::mutex;
inline auto& plans = *new std::map<std::vector<uint64_t>, std::pair<Call, Executor>>;
inline std::atomic<uint64_t> hits;

inline void keep(const Executor& executor)
{
    if (call.hash == 0) return;
    std::lock_guard lock(mutex);
    plans.emplace(call.key(), std::pair(call, executor));
}

EXPORT bool CanUsePTACache(const char*)
{
    const char* const setting = std::getenv("OPGEN_HOST_CACHE");
    return setting && std::string_view(setting) == "1";
}

EXPORT void InitPTACacheThreadLocal() { call = {}; }
EXPORT void UnInitPTACacheThreadLocal() { call = {}; }
EXPORT void SetPTAHashKey(uint64_t hash) { call.hash = hash; }
EXPORT void AddTensorAddrToCachedList(void* address) { call.addresses.push_back(address); }

EXPORT Executor* PTAGetExecCache(uint64_t, uint64_t* workspace_size)
{
    std::lock_guard lock(mutex);
    const auto found = plans.find(call.key());
    if (found == plans.end()) return nullptr;
    ++hits;
    const Executor& planned = found->second.second;
    Moves moves;
    for (size_t place = 0; place < call.addresses.size(); ++place) {
        moves.emplace(found->second.first.addresses[place], call.addresses[place]);
    }
    *workspace_size = planned.workspace_size;
    return new Executor{planned.name, planned.workspace_size, [&planned, moves](bool rehearsal) {
                            const Moving moving(moves);
                            planned.run(rehearsal);
                        }};
}

// How many launches the cache has served.
EXPORT uint64_t opgenHostCacheHits() { return hits; }

}  // namespace cache
}  // namespace opgen_host
