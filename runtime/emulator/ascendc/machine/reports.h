// The faults of one launch. A loop meets the same one over and over, so each is kept once.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "faults.h"
#include "launch.h"

namespace opgen::host {

std::string filled(const char* what, Pieces pieces);

struct Finding {
    // Null if it stopped its block.
    const FaultKind* kind;
    uint32_t block;
    // The call that is blamed, and the one that it collides with.
    Call call, other = {};

    // Findings with the same identity are one fault.
    auto identity() const
    {
        return std::tuple(
            kind ? kind->name : "", call.name, call.site.file, call.site.line, other.name, other.site.file,
            other.site.line);
    }
    using Identity = std::tuple<const char*, const char*, const char*, int, const char*, const char*, int>;
};

class Reports {
public:
    explicit Reports(const Launch& launch) : launch_(launch) {}

    // A warning is printed at once, and only the first time that the process meets it.
    void add(const Finding& finding, const char* what, Pieces pieces = {});
    // For a fault that no one call can be blamed for.
    void add_for_launch(const FaultKind* kind, const char* what, Pieces pieces = {});

    bool accepts(const FaultKind* kind) const;
    // A line for each error.
    const std::string& errors() const { return errors_; }

private:
    void record(const FaultKind* kind, const std::string& message);

    const Launch& launch_;
    std::set<Finding::Identity> seen_;
    std::string errors_;
    int error_count_ = 0;
};

}  // namespace opgen::host
