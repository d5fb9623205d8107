#include "order.h"

#include <utility>

#include "block.h"

namespace opgen::host {
namespace {

Block& enter_flag(const char* call, Site site, int id)
{
    enter(call, site);
    if (id < 0 || id >= kEventIds) fault("is given event {}; there are {}", id, kEventIds);
    return running_block();
}

// For an id that Ascend C's library has picked.
void check_unset(pipe_t from, pipe_t to, int id)
{
    const Block& block = running_block();
    if (const auto earlier = block.flags.find({from, to, id}); earlier != block.flags.end()) {
        const Call other{"SetFlag", earlier->second.site};
        report(
            kUnbalanced,
            "sets event {} again, with no WaitFlag since {}, and a device may hang on that; take that flag's id from "
            "AllocEventID",
            {id, other});
    }
}

}  // namespace

Clock release(pipe_t pipe)
{
    Block& block = running_block();
    block.end_statements();
    if (pipe == PIPE_ALL) {
        Clock all = block.issued;
        join(all, release(PIPE_S));
        return all;
    }
    Clock clock = block.awaited[pipe];
    clock.done[pipe] = block.issued.done[pipe];
    if (pipe == PIPE_S) block.issued.done[PIPE_S] = ++block.grid.calls, ++block.fences;
    return clock;
}

void acquire(pipe_t pipe, const Clock& clock)
{
    Block& block = running_block();
    if (pipe != PIPE_S && pipe != PIPE_ALL) return join(block.awaited[pipe], clock);
    for (Clock& awaited : block.awaited) join(awaited, clock);
    for (auto& flags = block.copied_flags; !flags.empty(); flags.pop_front()) {
        const Touch& read = flags.front().read;
        if (block.awaited[PIPE_S].done[read.call.pipe] < read.number) break;
        block.heed(flags.front());
    }
}

void barrier(pipe_t pipe)
{
    Block& block = running_block();
    if (pipe == PIPE_ALL) block.end_statements(), block.grid.bare_stores.look_before_wait(block);
    order(pipe, pipe);
}

void scalar_barrier() { barrier(PIPE_S), --running_block().fences; }

void set_flag(pipe_t from, pipe_t to, int id, Site site)
{
    Block& block = enter_flag("SetFlag", site, id);
    if (!block.has(from) || !block.has(to)) return;
    if (const auto earlier = block.flags.find({from, to, id}); earlier != block.flags.end()) {
        const Call other{"SetFlag", earlier->second.site};
        report(
            kUnbalanced, "sets event {} again, with no WaitFlag since {}, and a device may hang on that", {id, other});
    }
    // A TPipe waits for its queues' flags as it ends.
    if (block.buffers.pipe && block.buffers.queue_events[event_between(from, to)] >> id & 1) {
        report(
            kUnbalanced,
            "sets event {} again, before a queue has waited for it, and a device may hang on that; take the id from "
            "FetchEventID",
            {id});
    }
    block.flags.insert({{from, to, id}, {release(from), site}});
}

void wait_flag(pipe_t from, pipe_t to, int id, Site site)
{
    Block& block = enter_flag("WaitFlag", site, id);
    if (!block.has(from) || !block.has(to)) return;
    const auto [first, end] = block.flags.equal_range({from, to, id});
    if (first == end) fault("would wait for ever: no SetFlag has set event {}", id);
    if (to == PIPE_S) block.grid.bare_stores.look_before_wait(block);
    acquire(to, first->second.clock);
    block.flags.erase(first);
}

void take_back_flag(pipe_t from, pipe_t to, int id)
{
    Block& block = running_block();
    if (std::uncaught_exceptions()) return;
    block.end_statements();
    block.call = {"TPipe"}, block.is_skipping = false;
    const auto [first, end] = block.flags.equal_range({from, to, id});
    if (first == end)
        return report(kUnbalanced, "would wait for ever as it ends: a WaitFlag took its event {} of M_MTE1", {id});
    block.flags.erase(first);
}

int free_event(uint8_t event)
{
    const Buffers& buffers = core().buffers;
    const uint32_t allocated = buffers.allocated_events[event];
    const int id = __builtin_ctz(~(allocated | buffers.queue_events[event]));
    return id < kEventIds ? id : __builtin_ctz(~allocated);
}

void take_event(Slot& slot, pipe_t from, pipe_t to)
{
    Block& block = running_block();
    const uint8_t event = event_between(from, to);
    const int id = free_event(event);
    // A 950 has other ways to pass a buffer on.
    if (block.grid.launch.chip.arch == 3510 || id == kEventIds || block.buffers.queue_events[event] >> id & 1) return;
    slot.event = event, slot.event_bit = 1 << id;
    block.buffers.queue_events[event] |= slot.event_bit;
    check_unset(from, to, id);
}

void pass_flag(pipe_t from, pipe_t to)
{
    check_unset(from, to, free_event(event_between(from, to)));
    order(from, to);
}

void give_back_event(Slot& slot)
{
    core().buffers.queue_events[slot.event] &= ~slot.event_bit;
    slot.event_bit = 0;
}

void lock(pipe_t pipe, int mutex)
{
    // A mutex does not hold up the pipe that had it last.
    const MutexState& state = running_block().mutexes[mutex];
    if (state.holder != pipe) acquire(pipe, state.clock);
}

void unlock(pipe_t pipe, int mutex) { running_block().mutexes[mutex] = {release(pipe), pipe}; }

const Grid::Vouch* Grid::vouch_of(uint32_t core, uint64_t number) const
{
    const auto own = vouches.find(core);
    if (own == vouches.end()) return nullptr;
    const auto is_earlier = [&](const Vouch& vouch) { return vouch.number <= number; };
    const auto later = std::partition_point(own->second.begin(), own->second.end(), is_earlier);
    return later == own->second.begin() ? nullptr : &*std::prev(later);
}

bool Grid::tells_of(const News& news, uint32_t core, pipe_t pipe, uint64_t number) const
{
    const auto known = news.by_core.find(core);
    const Clock finished = known == news.by_core.end() ? Clock() : known->second;
    if (number <= finished.done[pipe]) return true;
    if (number <= std::max(finished.done[PIPE_S], news.all_until) && (pipe == PIPE_S || flag_copies.count(number)))
        return true;
    const Vouch* const vouch = news.all_until ? vouch_of(core, news.all_until) : nullptr;
    return vouch && number <= vouch->finished.done[pipe];
}

bool Block::waits_for(const Touch& earlier) const
{
    const pipe_t pipe = earlier.call.pipe;
    if (earlier.core != id) return grid.tells_of(news, earlier.core, pipe, earlier.number);
    // Scalar calls keep their order, and so do the parts of one call.
    if (pipe == call.pipe && (pipe == PIPE_S || earlier.number == issued.done[pipe])) return true;
    return earlier.number <= awaited[call.pipe].done[pipe];
}

void Block::hear_flag(const Touch& write)
{
    is_hearing_flag = grid.evidence.has_heard_flag = true;
    if (write.number && write.call.pipe != PIPE_S) grid.flag_copies.insert(write.number);
    const HeardFlag flag{touch(Access::kRead), write, grid.calls};
    call.pipe == PIPE_S ? heed(flag) : copied_flags.push_back(flag);
}

void Block::pass_bare_poll(const Call& next)
{
    if (!grid.variation.lore.after_bare_polls.count(key_of(next))) return;
    grid.evidence.has_heard_flag = true;
    heed({{}, {}, grid.calls});
}

void Block::heed(const HeardFlag& flag)
{
    const Touch& write = flag.write;
    has_untold_news = true;
    if (!write.number) return void(news.all_until = std::max(news.all_until, flag.heard_at));
    const Grid::Vouch& vouch = *grid.vouch_of(write.core, write.number);
    Clock finished = vouch.finished;
    finished.done[PIPE_S] = write.number;

    news.add(*vouch.news);
    join(news.by_core[write.core], finished);
    if (const auto own = news.by_core.find(id); own != news.by_core.end()) {
        for (Clock& clock : awaited) join(clock, own->second);
    }
}

void Block::vouch(const Clock& finished)
{
    // A flag speaks for the calls up to its own number, so a scalar write cannot keep an older one.
    if (call.pipe == PIPE_S && issued.done[PIPE_S] != grid.calls) issued.done[PIPE_S] = ++grid.calls;
    std::vector<Grid::Vouch>& own = grid.vouches[id];
    Grid::Vouch next{
        issued.done[call.pipe], finished, has_untold_news ? std::make_shared<News>(news) : own.back().news};
    next.finished.done[PIPE_S] = 0;
    if (std::exchange(has_untold_news, false) || !(next.finished == own.back().finished))
        own.push_back(std::move(next));
}

void check_balance()
{
    const Block& block = running_block();
    for (const Slot& slot : block.buffers.slots) {
        if (slot.state != Slot::kQueued) continue;
        enter("EnQue", slot.last_use);
        report(kUnbalanced, "leaves a queue unbalanced: the kernel ends with no DeQue of this tensor");
    }
    for (const auto& [event, flag] : block.flags) {
        enter("SetFlag", flag.site);
        report(kUnbalanced, "is unbalanced: the kernel ends with no WaitFlag for this one");
    }
    if (block.held_sums) {
        enter(block.held_sums->name, block.held_sums->site);
        report(kUnbalanced, "leaves sums in L0C that no Fixpipe with a unitFlag of 3 empties before the kernel ends");
    }
}

}  // namespace opgen::host
