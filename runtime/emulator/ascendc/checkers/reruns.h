// Runs a launch again and again from the same start, and keeps what the runs teach about its kernel.
#pragma once

#include <utility>

#include "../machine/scheduler.h"

namespace opgen::host {

using Checkers = std::vector<std::shared_ptr<Checker>>;

struct Run {
    Schedule schedule;
    Evidence evidence;
    // Whether every block ran to its end.
    bool is_whole;
    std::string circumstance;
};

inline Checkers order_checkers(Reports& reports)
{
    Checkers checkers;
    // Races come first, since that checker adds the order that the compiler and hand-made flags give.
    checkers.push_back(check_races(reports));
    checkers.push_back(check_scalar_caches(reports));
    return checkers;
}

// When it goes, memory is as the very first run left it.
class Reruns {
public:
    explicit Reruns(const Launch& launch) : launch_(launch), start_(launch.buffers) {}
    Reruns(const Reruns&) = delete;
    ~Reruns()
    {
        if (results_) surroundings_->restore(), results_->restore();
    }

    // The run that later ones vary. It uses all that has been learnt so far.
    Run first(Reports& reports, Checkers checkers)
    {
        constexpr uint64_t kLeastPatience = 32;
        lore_ = learnt_, patience_ = UINT64_MAX;
        Run made = run(reports, std::move(checkers), {}, 0, /*is_first=*/true);
        patience_ = kLeastPatience + 2 * made.evidence.most_waits;
        return made;
    }

    Run held(Reports& reports, const Schedule& schedule)
    {
        Checkers checkers = order_checkers(reports);
        checkers.push_back(find_bare_flags());
        Run made = run(reports, std::move(checkers), schedule);
        if (!made.is_whole) return made;
        if (!odd_ && !results_->has_same_results()) odd_ = schedule;
        for (auto& [word, varies] : words_) varies |= !results_->has_same_word(word);
        return made;
    }

    // For a checker that only observes.
    void watched(std::unique_ptr<Checker> checker, const Schedule& schedule = {})
    {
        Checkers checkers;
        checkers.push_back(std::move(checker));
        Reports unheard(launch_);
        run(unheard, std::move(checkers), schedule);
    }

    // Finds out whether the code at this place stores through its reference. One that only reads, as most do, is not
    // tried again on this thread.
    void probe(const void* place, uint64_t step)
    {
        static thread_local std::set<const void*> reading;
        if (reading.count(place)) return;
        Reports unheard(launch_);
        run(unheard, {}, {}, step);
        if (!learnt_.stores.count(place)) reading.insert(place);
    }

    // If so, the runs since the last first one have not seen all that they could.
    bool has_learnt() const { return learnt_.size() > lore_.size(); }
    void watch_word(uintptr_t word) { words_.try_emplace(word); }
    bool has_varied(uintptr_t word) const { return words_.at(word); }
    uint64_t work() const { return work_; }

    // Whether any order has left other results, apart from the rounding of atomic sums.
    bool do_results_vary()
    {
        if (!odd_ || !has_float_sums_) return odd_.has_value();
        Reports unheard(launch_);
        run(unheard, {}, {false, {}, /*drops_float_sums=*/true});
        const Snapshot usual(launch_.buffers);
        run(unheard, {}, {odd_->is_reversed, odd_->holds, true});
        return !usual.has_same_results();
    }

private:
    Run run(Reports& reports, Checkers checkers, const Schedule& schedule, uint64_t probe = 0, bool is_first = false)
    {
        const Variation variation{std::exchange(has_run_, true), schedule, probe, lore_, patience_};
        if (variation.is_rerun && !results_)
            results_.emplace(launch_.buffers), surroundings_.emplace(memory_within_reach(launch_));
        if (variation.is_rerun) start_.restore();
        reports.circumstance = schedule.is_reversed ? ", when the last block starts first" : "";
        Grid grid{launch_, variation, BareStores(start_), reports, std::move(checkers)};
        run_blocks(grid);
        for (const auto& checker : grid.checkers) checker->launch_ended(grid);
        // Other runs meddle with memory, or may use other parts of it each time.
        is_first ? grid.bare_stores.search(grid) : grid.evidence.lore.bare_pieces.clear();
        learnt_.take(grid.evidence.lore), has_float_sums_ |= grid.evidence.has_float_sums;
        work_ += grid.evidence.work + start_.bytes() / 4096;
        return {schedule, std::move(grid.evidence), !grid.has_stopped_block, std::exchange(reports.circumstance, "")};
    }

    const Launch& launch_;
    const Snapshot start_;
    // A rerun must not repeat a store outside the tensors either.
    std::optional<Snapshot> results_, surroundings_;
    Lore lore_, learnt_;
    uint64_t patience_ = 0, work_ = 0;
    bool has_run_ = false, has_float_sums_ = false;
    // The first schedule that gave other results.
    std::optional<Schedule> odd_;
    std::map<uintptr_t, bool> words_;
};

}  // namespace opgen::host
