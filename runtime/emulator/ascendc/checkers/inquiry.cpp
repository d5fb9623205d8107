// Ascend C's own waits order the same accesses in whatever order the blocks run, so one run judges most launches. A
// flag in global memory is different: one run shows only that a block did see it, not that it had to. So such a launch
// runs again, each time with one block held up just before it uses bytes that another uses too. A device could run it
// that way, so a race in such a run is a true one.
#include "inquiry.h"

#include "census.h"
#include "polls.h"

namespace opgen::host {
namespace {

// One attempt to judge a launch. It is void if a run teaches something new about the kernel.
class Inquiry {
public:
    Inquiry(const Launch& launch, Reruns& reruns) : launch_(launch), reruns_(reruns), reports_(launch) {}

    const Reports& examine(std::shared_ptr<Checker> stray_writes)
    {
        Checkers checkers = order_checkers(reports_);
        checkers.push_back(check_unordered_sums(reports_));
        checkers.push_back(check_unwritten_reads(reports_));
        checkers.push_back(std::move(stray_writes));
        const Run first = reruns_.first(reports_, std::move(checkers));
        if (reports_.has_refused()) return reports_;
        for (const auto& [place, step] : first.evidence.idle_references) reruns_.probe(place, step);
        judge(first);
        if (first.evidence.has_heard_flag && !launch_.accepts(kBlockRace) && !is_over()) explore(first);
        if (reruns_.has_learnt()) return reports_;
        if (!excused_.empty()) withdraw_excuses(reruns_.do_results_vary());
        for (const Doubt& doubt : mixtures_) {
            if (reruns_.has_varied(doubt.mixed_word)) report(doubt, "");
        }
        return reports_;
    }

private:
    // A race that is no fault as long as the results are the same in every order.
    struct Excused {
        Doubt doubt;
        Schedule schedule;
        uint64_t work;
        std::string circumstance;
    };

    bool is_over() const { return reruns_.has_learnt() || reports_.has_errors(); }

    // A reader that starts after its writer finds every flag set, so both orders are tried if the chip may take either.
    void explore(const Run& first)
    {
        explore_from(first);
        if (is_over() || launch_.blocks > most_blocks(launch_.chip, {launch_.has_cube_side})) return;
        const Run reversed = reruns_.held(reports_, {/*is_reversed=*/true});
        judge(reversed);
        if (!is_over()) explore_from(reversed);
    }

    void explore_from(const Run& base)
    {
        // So much work takes some tenths of a second. A large launch gets more, for the sake of a few holds.
        constexpr uint64_t kBudget = 1 << 19, kFewHolds = 8, kLeastHolds = 2;
        const uint64_t start = reruns_.work();
        std::vector<uint64_t> steps;
        reruns_.watched(std::make_unique<Census>(base.evidence, steps), base.schedule);
        for (size_t tried = 0; tried < steps.size() && !is_over(); ++tried) {
            const uint64_t budget = tried < kFewHolds ? kFewHolds * kBudget : kBudget;
            if (tried >= kLeastHolds && reruns_.work() - start > budget) return;
            judge(reruns_.held(reports_, {base.schedule.is_reversed, {steps[tried]}}));
        }
    }

    void judge(const Run& run)
    {
        ask_about(run);
        hints_.insert(run.evidence.hints.begin(), run.evidence.hints.end());
        std::vector<const Doubt*> fresh;
        for (const Doubt& doubt : run.evidence.doubts) {
            // The polls of a run that hung cannot be told from races, and the hang is the fault to mend.
            if (run.evidence.has_hung && doubt.reading != Doubt::kData) continue;
            const auto [addresses, is_new] = judged_.try_emplace({doubt.finding.identity(), doubt.read, doubt.reading});
            if (addresses->second.insert(doubt.question ? doubt.question->address : 0).second) fresh.push_back(&doubt);
            if (is_new && may_be_excused(run, doubt)) reverse(run, doubt);
        }
        for (const Doubt* doubt : fresh) {
            const bool is_glance = doubt->reading == Doubt::kGlance ||
                                   (doubt->reading == Doubt::kMaybeGlance && glances_.count(doubt->read));
            if (doubt->mixed_word) {
                mixtures_.push_back(*doubt), reruns_.watch_word(doubt->mixed_word);
            } else if (is_glance || polls_.count(doubt->read)) {
                excused_.push_back({*doubt, run.schedule, run.evidence.work, run.circumstance});
            } else {
                report(*doubt, run.circumstance);
            }
        }
    }

    bool may_be_excused(const Run& run, const Doubt& doubt) const
    {
        const bool is_error = doubt.finding.kind->severity == Severity::kError;
        return is_error && doubt.earlier_step && run.is_whole && !polls_.count(doubt.read);
    }

    // In the other order, a read that came first raises a question, and a wait for a bare flag shows itself.
    void reverse(const Run& run, const Doubt& doubt)
    {
        if (reruns_.has_learnt()) return;
        Schedule schedule = run.schedule;
        std::vector<uint64_t>& holds = schedule.holds;
        holds.erase(std::lower_bound(holds.begin(), holds.end(), doubt.earlier_step), holds.end());
        holds.push_back(doubt.earlier_step);
        Reports unheard(launch_);
        ask_about(reruns_.held(unheard, schedule));
    }

    // Each question costs runs, and blocks may each have a tensor of their own, so a call's usual answer is trusted.
    void ask_about(const Run& run)
    {
        constexpr int kUsual = 3;
        if (run.evidence.has_hung) return;
        for (const Doubt& doubt : run.evidence.doubts) {
            if (!doubt.question || polls_.count(doubt.read) || reruns_.has_learnt()) continue;
            int& yeses = yeses_[doubt.read.first];
            if (yeses < kUsual && asked_[doubt.read]++ < kUsual) {
                yeses += answer(doubt, run.schedule, run.evidence.work) >= Answer::kPolls;
            } else if (yeses >= kUsual) {
                polls_.insert(doubt.read);
            }
        }
    }

    Answer::Verdict answer(const Doubt& doubt, const Schedule& schedule, uint64_t work)
    {
        Answer answer = ask(reruns_, *doubt.question, schedule, work);
        glances_.merge(answer.loop);
        if (answer.verdict >= Answer::kGlances) glances_.insert(doubt.read), flags_.insert(doubt.question->address);
        if (answer.verdict >= Answer::kPolls) polls_.insert(doubt.read);
        if (answer.verdict == Answer::kPollsItsCache) {
            reports_.add(
                {&kStaleLine, doubt.finding.core, doubt.finding.call, doubt.finding.other},
                "polls its cache for what {} writes; call DataCacheCleanAndInvalid each time", {doubt.finding.other});
        }
        return answer.verdict;
    }

    // Results may vary by design, so a poll stays excused. But its call may also read data, at other addresses.
    void withdraw_excuses(bool do_results_vary)
    {
        constexpr int kMostQuestions = 256;
        int questions = 0;
        for (const auto& [doubt, schedule, work, circumstance] : excused_) {
            const bool is_poll = polls_.count(doubt.read);
            // The host has no caches, and its copies keep their order.
            const bool would_show = doubt.reading != Doubt::kData && (doubt.finding.kind == &kBlockRace || !is_poll);
            if (hints_.count(doubt.read.first) || (would_show && !do_results_vary)) continue;
            if (is_poll) {
                if (!doubt.question || flags_.count(doubt.question->address) || reports_.has_errors()) continue;
                if (++questions > kMostQuestions || answer(doubt, schedule, work) != Answer::kGoesOn) continue;
            }
            report(doubt, circumstance);
        }
    }

    void report(const Doubt& doubt, const std::string& circumstance)
    {
        reports_.circumstance = circumstance;
        reports_.add(doubt.finding, "{}", {doubt.message.c_str()});
        reports_.circumstance = "";
    }

    const Launch& launch_;
    Reruns& reruns_;
    Reports reports_;

    // The reads that wait for a flag, those that glance at one and go on, and where those flags are.
    std::set<ReadKey> polls_, glances_;
    std::set<uintptr_t> flags_;
    std::map<ReadKey, int> asked_;
    std::map<CallKey, int> yeses_;
    // For each doubt, the addresses at which it has come up.
    std::map<std::tuple<Finding::Identity, ReadKey, Doubt::Reading>, std::set<uintptr_t>> judged_;
    std::vector<Excused> excused_;
    std::vector<Doubt> mixtures_;
    std::set<CallKey> hints_;
};

}  // namespace

std::string inquire(const Launch& launch, const Runtime& runtime)
{
    // What it watches is not put back between runs, so all compare with what was there before the first.
    const std::shared_ptr<Checker> stray_writes = check_stray_writes(launch, runtime);
    for (Reruns reruns(launch);;) {
        Inquiry inquiry(launch, reruns);
        const Reports& reports = inquiry.examine(stray_writes);
        if (!reruns.has_learnt()) return reports.publish();
    }
}

}  // namespace opgen::host
