#include "reports.h"

#include <cstdio>
#include <cstring>
#include <mutex>

#include "scheduler.h"

namespace opgen::host {
namespace {

std::string place_of(const Site& site) { return site.file ? filled(" ({}:{})", {site.file, site.line}) : ""; }

bool is_first_in_process(const Finding::Identity& identity)
{
    static std::mutex mutex;
    static std::set<Finding::Identity> seen;
    const std::lock_guard lock(mutex);
    return seen.insert(identity).second;
}

}  // namespace

std::string filled(const char* what, Pieces pieces)
{
    std::string text;
    for (const Piece& piece : pieces) {
        const char* const gap = std::strstr(what, "{}");
        if (!gap) break;
        text.append(what, gap);
        text += piece.call   ? piece.call->name + place_of(piece.call->site)
                : piece.text ? piece.text
                             : std::to_string(piece.number);
        what = gap + 2;
    }
    return text + what;
}

std::string name_of_core(uint32_t core)
{
    const uint32_t role = core >> 16;
    if (role > 1) return filled("vector core {} of block {}", {role - 2, block_of(core)});
    return filled(role ? "the cube core of block {}" : "block {}", {block_of(core)});
}

void Reports::add(const Finding& finding, const char* what, Pieces pieces)
{
    if (!seen_.insert(finding.identity()).second || accepts(finding.kind)) return;
    const std::string blamed = filled(
        ", {} of {}{}: {} ",
        {name_of_core(finding.core).c_str(), launch_.blocks, circumstance.c_str(), finding.call.name});
    record(finding, blamed + filled(what, pieces) + place_of(finding.call.site));
}

void Reports::add_for_launch(const FaultKind* kind, const char* what, Pieces pieces)
{
    if (!accepts(kind)) record({kind, 0, {}}, ": " + filled(what, pieces));
}

void Reports::refuse(const Finding& finding, const std::string& what)
{
    // Tests look for these words, which must not excuse a fault that came before.
    add(finding, errors_.empty() ? "is not on the host: {}" : "is not run: {}", {what.c_str()});
    has_refused_ = true;
}

void Reports::record(const Finding& finding, const std::string& message)
{
    constexpr int kMostShown = 20;
    if (has_refused_) return;
    const FaultKind* const kind = finding.kind;
    const std::string line = "kernel " + (launch_.kernel + message) + (kind ? filled(" [{}]", {kind->name}) : "");
    if (kind && kind->severity == Severity::kWarning) {
        warnings_.emplace_back(finding.identity(), line);
    } else if (++error_count_ <= kMostShown) {
        errors_ += errors_.empty() ? line : "\n" + line;
    } else if (error_count_ == kMostShown + 1) {
        errors_ += "\nand there are more";
    }
}

std::string Reports::publish() const
{
    for (const auto& [identity, line] : warnings_) {
        if (is_first_in_process(identity)) std::fprintf(stderr, "warning: %s\n", line.c_str());
    }
    return errors_;
}

void report(const FaultKind& kind, const char* what, Pieces pieces)
{
    Block& block = running_block();
    if (!block.is_skipping) block.grid.reports.add({&kind, block.id, block.call}, what, pieces);
}

void stop_block(const char* what, Pieces pieces)
{
    Block& block = running_block();
    block.grid.reports.add({nullptr, block.id, block.call}, what, pieces);
    throw Stop();
}

void give_up(const char* what, Pieces pieces)
{
    // A block that is held up may outlast another's time limit, as it would not on a device.
    const Schedule& schedule = running_block().grid.variation.schedule;
    if (schedule.is_reversed || !schedule.holds.empty()) throw Stop();
    stop_block(what, pieces);
}

void print(const std::string& text)
{
    if (is_in_rerun()) return;
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

void unsupported(const char* what, Pieces pieces)
{
    Block& block = running_block();
    block.grid.reports.refuse({nullptr, block.id, block.call}, filled(what, pieces));
    throw Stop();
}

}  // namespace opgen::host
