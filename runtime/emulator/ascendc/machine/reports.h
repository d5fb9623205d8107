// The faults of one launch. A loop meets the same one over and over, so each is kept once.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "faults.h"
#include "launch.h"

namespace opgen::host {

std::string filled(const char* what, Pieces pieces);

// Numbers the cores of a launch. Where a block has only a vector core, that is the block's own number.
constexpr uint32_t core_id(uint32_t block, Team team, CoreKind kind, uint32_t part)
{
    return block | (!team.cubes ? 0 : kind == CoreKind::kCube ? 1 : 2 + part) << 16;
}
constexpr uint32_t block_of(uint32_t core) { return core & 0xFFFF; }
std::string name_of_core(uint32_t core);

struct Finding {
    // Null if it stopped its block.
    const FaultKind* kind;
    uint32_t core;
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

    void add(const Finding& finding, const char* what, Pieces pieces = {});
    // For a fault that no one call can be blamed for.
    void add_for_launch(const FaultKind* kind, const char* what, Pieces pieces = {});

    // What follows from that is no fault of the kernel's, so nothing more is reported.
    void refuse(const Finding& finding, const std::string& what);
    bool has_refused() const { return has_refused_; }
    bool has_errors() const { return !errors_.empty(); }

    // Prints the warnings that are new to the process, and returns a line for each error.
    std::string publish() const;

    // What was done to the run that is reported on, if anything.
    std::string circumstance;

private:
    bool accepts(const FaultKind* kind) const { return kind && launch_.accepts(*kind); }
    void record(const Finding& finding, const std::string& message);

    const Launch& launch_;
    std::set<Finding::Identity> seen_;
    std::vector<std::pair<Finding::Identity, std::string>> warnings_;
    std::string errors_;
    int error_count_ = 0;
    bool has_refused_ = false;
};

}  // namespace opgen::host
