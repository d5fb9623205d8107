// Tells a checker whether it has met a fault before, so that a loop raises one doubt and not thousands.
#pragma once

#include <map>
#include <set>

#include "../machine/reports.h"

namespace opgen::host {

class Novelty {
public:
    // One helper may read both flags and data. So each tensor counts apart, and up to a point each address.
    bool is_new(const Finding& finding, uintptr_t origin = 0, uintptr_t address = 0)
    {
        constexpr size_t kMostAddresses = 256;
        if (finding.kind->severity == Severity::kError) errors_.insert(calls_of(finding));
        std::set<uintptr_t>& addresses = found_[{finding.identity(), origin}];
        return addresses.size() < kMostAddresses && addresses.insert(address).second;
    }

    bool has_error_between(const Finding& calls) const { return errors_.count(calls_of(calls)); }

private:
    static Finding::Identity calls_of(const Finding& it) { return Finding{nullptr, 0, it.call, it.other}.identity(); }

    std::map<std::pair<Finding::Identity, uintptr_t>, std::set<uintptr_t>> found_;
    std::set<Finding::Identity> errors_;
};

}  // namespace opgen::host
