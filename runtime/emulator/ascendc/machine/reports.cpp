#include "reports.h"

#include <cstdio>
#include <cstring>
#include <mutex>

#include "block.h"

namespace opgen::host {
namespace {

std::string place_of(const Site& site) { return site.file ? filled(" ({}:{})", {site.file, site.line}) : ""; }

bool is_first_in_process(const Finding& finding)
{
    static std::mutex mutex;
    static std::set<Finding::Identity> seen;
    const std::lock_guard lock(mutex);
    return seen.insert(finding.identity()).second;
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
    if (is_silent_ || !seen_.insert(finding.identity()).second || accepts(finding.kind)) return;
    if (finding.kind && finding.kind->severity == Severity::kWarning && !is_first_in_process(finding)) return;
    const std::string blamed =
        filled(", {} of {}: {} ", {name_of_core(finding.core).c_str(), launch_.blocks, finding.call.name});
    record(finding.kind, blamed + filled(what, pieces) + place_of(finding.call.site));
}

void Reports::add_for_launch(const FaultKind* kind, const char* what, Pieces pieces)
{
    if (!accepts(kind)) record(kind, ": " + filled(what, pieces));
}

void Reports::refuse(const Finding& finding, const std::string& what)
{
    // Tests look for these words, which must not excuse a fault that came before.
    add(finding, errors_.empty() ? "is not on the host: {}" : "is not run: {}", {what.c_str()});
    has_refused_ = true;
}

void Reports::record(const FaultKind* kind, const std::string& message)
{
    constexpr int kMostShown = 20;
    if (has_refused_) return;
    const std::string line = "kernel " + (launch_.kernel + message) + (kind ? filled(" [{}]", {kind->name}) : "");
    if (kind && kind->severity == Severity::kWarning) {
        std::fprintf(stderr, "warning: %s\n", line.c_str());
    } else if (++error_count_ <= kMostShown) {
        errors_ += errors_.empty() ? line : "\n" + line;
    } else if (error_count_ == kMostShown + 1) {
        errors_ += "\nand there are more";
    }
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

void unsupported(const char* what, Pieces pieces)
{
    Block& block = running_block();
    block.grid.reports.refuse({nullptr, block.id, block.call}, filled(what, pieces));
    throw Stop();
}

}  // namespace opgen::host
