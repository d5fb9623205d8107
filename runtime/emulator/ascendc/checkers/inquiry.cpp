// Ascend C's own waits order the same accesses in whatever order the blocks run, so one run judges most launches. A
// flag in global memory is different: one run shows only that a block did see it, not that it had to. So such a launch
// runs again, each time with one block held up just before it uses bytes that another uses too. A device could run it
// that way, so a race in such a run is a true one.
#include "inquiry.h"

#include <utility>

#include "../machine/snapshot.h"
#include "census.h"
#include "withholder.h"

namespace opgen::host {
namespace {

using Checkers = std::vector<std::unique_ptr<Checker>>;
using Holds = std::vector<uint64_t>;

class Inquiry {
public:
    Inquiry(const Launch& launch, const Runtime& runtime) : launch_(launch), runtime_(runtime), start_(launch) {}

    std::string conclude()
    {
        // What has been learnt of the kernel changes what a run shows, so all begins again.
        do {
            lore_ = learnt_;
            reports_.emplace(launch_), judged_.clear(), glimpses_.clear();
            examine();
        } while (has_learnt());
        if (results_) results_->restore();
        return reports_->publish();
    }

private:
    // With so much work, a launch takes some tenths of a second more.
    static constexpr uint64_t kBudget = 1 << 20;
    static constexpr uint64_t kLeastPatience = 32;
    static constexpr size_t kLeastHolds = 16;

    struct Run {
        Holds holds;
        Evidence evidence;
        // Whether every block ran to its end.
        bool is_whole;
        std::string circumstance;
    };

    bool has_learnt() const { return learnt_.size() > lore_.size(); }

    void examine()
    {
        Checkers checkers = order_checkers(*reports_);
        checkers.push_back(check_unordered_sums(*reports_));
        checkers.push_back(check_unwritten_reads(*reports_));
        checkers.push_back(check_stray_writes(launch_, runtime_, *reports_));
        const Run first = run(*reports_, std::move(checkers), {});
        if (reports_->has_refused()) return;
        patience_ = kLeastPatience + 2 * first.evidence.most_waits;
        for (const auto& [place, step] : first.evidence.idle_references) probe(place, step);
        if (has_learnt()) return;

        judge(first);
        if (has_learnt()) return;
        if (first.evidence.has_heard_flag && !reports_->has_errors() && !launch_.accepts(kBlockRace))
            explore(first.evidence);
        for (const auto& [doubt, circumstance] : glimpses_) {
            if (do_results_vary_ && !polls_.count(doubt.read)) report(doubt, circumstance);
        }
    }

    static Checkers order_checkers(Reports& reports)
    {
        Checkers checkers;
        // Races come first, since that checker adds the order that the compiler and hand-made flags give.
        checkers.push_back(check_races(reports));
        checkers.push_back(check_scalar_caches(reports));
        return checkers;
    }

    Run run(Reports& reports, Checkers checkers, const Holds& holds, uint64_t probe = 0)
    {
        const Variation variation{std::exchange(has_run_, true), holds, probe, lore_, patience_};
        if (variation.is_rerun && !results_) results_.emplace(launch_);
        if (variation.is_rerun) start_.restore();
        Grid grid{launch_, variation, reports, std::move(checkers)};
        run_blocks(grid);
        for (const auto& checker : grid.checkers) checker->launch_ended(grid);
        learnt_.bare_polls.merge(grid.evidence.lore.bare_polls), learnt_.stores.merge(grid.evidence.lore.stores);
        spent_ += grid.evidence.work + start_.bytes() / 4096;
        return {holds, std::move(grid.evidence), !grid.has_stopped_block, std::exchange(reports.circumstance, "")};
    }

    void run_unheard(std::unique_ptr<Checker> checker, const Holds& holds)
    {
        Checkers checkers;
        checkers.push_back(std::move(checker));
        Reports unheard(launch_);
        run(unheard, std::move(checkers), holds);
    }

    Run run_held(Reports& reports, const Holds& holds)
    {
        Checkers checkers = order_checkers(reports);
        checkers.push_back(find_bare_flags());
        Run held = run(reports, std::move(checkers), holds);
        do_results_vary_ |= held.is_whole && !results_->has_same_results();
        return held;
    }

    // A place in the code that only reads is tried once in a process, since most do.
    void probe(const void* place, uint64_t step)
    {
        static thread_local std::set<const void*> reading;
        if (reading.count(place)) return;
        Reports unheard(launch_);
        run(unheard, {}, {}, step);
        if (!learnt_.stores.count(place)) reading.insert(place);
    }

    void explore(const Evidence& first)
    {
        std::vector<uint64_t> steps;
        run_unheard(std::make_unique<Census>(first, steps), {});
        for (size_t tried = 0; tried < steps.size() && (tried < kLeastHolds || spent_ < kBudget); ++tried) {
            judge(run_held(*reports_, {steps[tried]}));
            if (has_learnt() || reports_->has_errors()) return;
        }
    }

    void judge(const Run& run)
    {
        ask_about(run);
        std::vector<const Doubt*> fresh;
        for (const Doubt& doubt : run.evidence.doubts) {
            // The polls of a run that hung cannot be told from races, and the hang is the fault to mend.
            if (run.evidence.has_hung && doubt.reading) continue;
            if (polls_.count(doubt.read) || !judged_.insert({doubt.finding.identity(), doubt.read}).second) continue;
            fresh.push_back(&doubt);
            const bool may_have_flags = run.evidence.has_heard_flag || run.evidence.has_cleaned || doubt.reading;
            const bool is_error = doubt.finding.kind->severity == Severity::kError;
            if (run.is_whole && is_error && doubt.earlier_step && may_have_flags) reverse(run, doubt);
            if (has_learnt()) return;
        }
        for (const Doubt* doubt : fresh) {
            if (polls_.count(doubt->read)) continue;
            const bool is_glance = doubt->reading == Doubt::kGlance || (doubt->reading && glances_.count(doubt->read));
            is_glance ? void(glimpses_.emplace_back(*doubt, run.circumstance)) : report(*doubt, run.circumstance);
        }
    }

    // In the other order, a read that came first raises a question, and a wait for a bare flag shows itself.
    void reverse(const Run& run, const Doubt& doubt)
    {
        Holds holds = run.holds;
        holds.erase(std::lower_bound(holds.begin(), holds.end(), doubt.earlier_step), holds.end());
        holds.push_back(doubt.earlier_step);
        Reports unheard(launch_);
        ask_about(run_held(unheard, holds));
    }

    // Each question costs runs, and blocks may each have a tensor of their own, so a call's usual answer is trusted.
    void ask_about(const Run& run)
    {
        constexpr int kUsual = 3;
        for (const Doubt& doubt : run.evidence.doubts) {
            if (!doubt.question || polls_.count(doubt.read) || has_learnt() || run.evidence.has_hung) continue;
            auto& [yes, no] = answers_[doubt.read.first];
            const bool is_usual = yes >= kUsual || (no >= kUsual && !asked_.insert(doubt.read).second);
            const bool is_poll = is_usual ? yes >= kUsual : waits(run, doubt);
            ++(is_poll ? yes : no);
            if (is_poll) polls_.insert(doubt.read);
        }
    }

    bool waits(const Run& run, const Doubt& doubt)
    {
        constexpr uint64_t kLeastRetries = 16;
        const Sighting usual = sight(run, *doubt.question);
        // The writer may have gone on to later values than the one that the reader waits for.
        for (size_t landing = usual.writes; landing-- > 0;) {
            if (usual.writes - landing > 3 && landing > 1) continue;
            const Sighting seen = sight(run, *doubt.question, &usual, landing);
            glances_.insert(seen.loop.begin(), seen.loop.end());
            if (seen.reads > usual.reads || seen.all_reads > usual.all_reads + kLeastRetries)
                glances_.insert(doubt.read);
            if (seen.own_reads <= usual.own_reads + kLeastRetries) continue;
            if (doubt.question->is_read_cached && seen.uncleaned_reads > kLeastRetries) {
                reports_->add(
                    {&kUncleanedLine, doubt.finding.core, doubt.finding.call, doubt.finding.other},
                    "polls its cache for what {} writes; call DataCacheCleanAndInvalid each time",
                    {doubt.finding.other});
            }
            return true;
        }
        return false;
    }

    Sighting sight(const Run& run, const Question& question, const Sighting* usual = nullptr, size_t landing = 0)
    {
        Sighting sighting;
        auto withholder = std::make_unique<Withholder>(question, sighting);
        if (usual) withholder->withhold_after(landing, *usual, 2 * run.evidence.work + kBudget);
        run_unheard(std::move(withholder), run.holds);
        return sighting;
    }

    void report(const Doubt& doubt, const std::string& circumstance)
    {
        reports_->circumstance = circumstance;
        reports_->add(doubt.finding, "{}", {doubt.message.c_str()});
        reports_->circumstance = "";
    }

    const Launch& launch_;
    const Runtime& runtime_;
    const Snapshot start_;
    std::optional<Snapshot> results_;
    std::optional<Reports> reports_;
    Lore lore_, learnt_;
    bool has_run_ = false, do_results_vary_ = false;
    uint64_t spent_ = 0, patience_ = UINT64_MAX;

    // The reads that wait for a flag, and those that glance at one and go on.
    std::set<ReadKey> polls_, glances_, asked_;
    // For each call, how often it was found to wait, and not to.
    std::map<CallKey, std::pair<int, int>> answers_;
    std::set<std::pair<Finding::Identity, ReadKey>> judged_;
    // The races of glances, which are faults only if the results depend on the order of the blocks.
    std::vector<std::pair<Doubt, std::string>> glimpses_;
};

}  // namespace

std::string inquire(const Launch& launch, const Runtime& runtime) { return Inquiry(launch, runtime).conclude(); }

}  // namespace opgen::host
