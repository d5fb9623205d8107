#include "signals.h"

#include <utility>

#include "scheduler.h"

namespace opgen::host {
namespace {

ChannelKey key_of(const Channel& channel) { return {channel.kind, channel.id, channel.round}; }

void hear(const News& news)
{
    Block& block = running_block();
    block.news.add(news), block.has_untold_news = true;
    // A block that waits at a barrier also waits for its own signal.
    if (const auto own = block.news.by_core.find(block.id); own != block.news.by_core.end())
        acquire(PIPE_S, own->second);
    ++block.grid.progress;
}

Channel channel_of(const Block& block, Reach reach, int id)
{
    const uint32_t senders = core_id(reach == Reach::kAllOfItsKind ? 0 : block.block, block.team, block.kind, 0);
    return {Channel::kFlag, uint64_t(senders) << 16 | int(reach) << 8 | id};
}

std::vector<uint32_t> cores_in(const Block& block, Reach reach)
{
    const bool is_for_all = reach == Reach::kAllOfItsKind;
    const bool is_for_cube = (block.kind == CoreKind::kCube) != (reach == Reach::kOtherKindInItsBlock);
    const uint32_t parts = is_for_cube ? block.team.cubes : block.team.vectors, first = is_for_all ? 0 : block.block;
    const CoreKind kind = is_for_cube ? CoreKind::kCube : CoreKind::kVector;
    std::vector<uint32_t> cores((is_for_all ? block.blocks : 1) * parts);
    for (uint32_t at = 0; at < cores.size(); ++at)
        cores[at] = core_id(first + at / parts, block.team, kind, at % parts);
    return cores;
}

void report_mixed_modes(int id, Reach earlier, uint32_t core)
{
    report(
        kUnbalanced, "uses flag {} in a second mode, and {} may not yet have waited for it in mode {}",
        {id, name_of_core(core).c_str(), int(earlier)});
}

// Where a flag also comes back to the cores that set it, each can only answer for its own wait.
void check_last_mode_is_over(Block& block, Reach reach, int id)
{
    const Reach last = std::exchange(block.modes.try_emplace(id, reach).first->second, reach);
    if (last == reach) return;
    for (const uint32_t core : last == Reach::kOtherKindInItsBlock ? cores_in(block, last) : std::vector{block.id}) {
        const auto [how_many, number] = block.grid.raised[{core, id}].taken[last];
        const bool is_known = core == block.id || block.grid.tells_of(block.news, core, PIPE_S, number);
        if (how_many < block.rounds[key_of(channel_of(block, last, id))] || !is_known)
            report_mixed_modes(id, last, core);
    }
}

}  // namespace

void send(Channel channel, pipe_t after)
{
    Block& block = running_block();
    Grid::Signals& signals = block.grid.channels[key_of(channel)];
    block.grid.bare_stores.look_everywhere(block);
    // The scalar pipe issues the signal. What its writes leave in the cache is checked apart.
    order(PIPE_S, after);
    signals.news.add(block.news);
    const Clock finished = release(after);
    join(signals.news.by_core[block.id], finished), block.vouch(finished);
    signals.last_sender = block.id, signals.call = block.call;
    ++signals.count, ++block.grid.progress;
}

uint64_t signals_on(Channel channel) { return running_block().grid.channels[key_of(channel)].count; }

void receive(Channel channel) { hear(running_block().grid.channels[key_of(channel)].news); }

uint64_t next_round(Channel channel) { return running_block().rounds[key_of(channel)]++; }

void give_way(const char* waits_for, uint64_t patience)
{
    Block& block = running_block();
    Grid& grid = block.grid;
    Polling& polling = block.polling;
    if (std::exchange(polling.progress_seen, grid.progress) != grid.progress) polling.idle_turns = 0;
    if (std::exchange(grid.stuck_at, grid.progress) != grid.progress) grid.stuck_cores.clear();
    grid.evidence.most_waits = std::max(grid.evidence.most_waits, ++polling.waits);
    if (++polling.idle_turns > std::min(patience, grid.variation.patience)) grid.stuck_cores.insert(block.id);
    if (!grid.evidence.has_hung && grid.stuck_cores.size() < grid.live_cores)
        return yield(std::exchange(polling.waiting_step, block.step) != block.step);
    // They may be waiting for a block that stopped, whose fault is the one to mend. If not, any wait may be at fault.
    if (!std::exchange(grid.evidence.has_hung, true)) grid.is_deadlocked = !grid.has_stopped_block;
    if (!grid.is_deadlocked) throw Stop();
    const uint32_t most = most_blocks(block.grid.launch.chip, block.team);
    if (block.blocks <= most) fault("would wait for ever for {}", waits_for);
    fault("would wait for ever for {}: a chip runs at most {} blocks at once", waits_for, most);
}

void raise_flag(Reach reach, int id, pipe_t after)
{
    constexpr size_t kMostCounted = 15;
    Block& block = running_block();
    Grid& grid = block.grid;
    if (!block.team.passes_flags) fault("needs a mixed kernel; for cube cores alone, that is __mix__(1, 0)");
    check_last_mode_is_over(block, reach, id);
    Channel channel = channel_of(block, reach, id);
    channel.round = next_round(channel);
    send(channel, after);
    if (signals_on(channel) < (reach == Reach::kAllOfItsKind ? block.peers() : block.parts())) return;

    const auto news = std::make_shared<const News>(std::move(grid.channels.extract(key_of(channel)).mapped().news));
    for (const uint32_t core : cores_in(block, reach)) {
        auto& [counts, taken] = grid.raised[{core, id}];
        if (!counts.empty() && counts.back().mode != reach) report_mixed_modes(id, counts.back().mode, core);
        for (const auto& [mode, last] : taken) {
            if (mode != reach && !block.grid.tells_of(*news, core, PIPE_S, last.second))
                report_mixed_modes(id, mode, core);
        }
        counts.push_back({news, block.id, block.call, reach});
        if (counts.size() <= kMostCounted) continue;
        report(
            kUnbalanced, "may get over {} counts of flag {} ahead of {}, which is more than a device can keep",
            {kMostCounted, id, name_of_core(core).c_str()});
    }
}

void await_flag(int id, const char* waits_for)
{
    Block& block = running_block();
    auto& [counts, taken] = block.grid.raised[{block.id, id}];
    while (counts.empty()) give_way(waits_for);
    hear(*counts.front().news);
    auto& [how_many, number] = taken[counts.front().mode];
    ++how_many, number = block.issued.done[PIPE_S];
    counts.pop_front();
}

void check_flags_taken(Grid& grid)
{
    for (const auto& [key, signals] : grid.channels) {
        if (std::get<Channel::Kind>(key) != Channel::kFlag) continue;
        grid.reports.add(
            {&kUnbalanced, signals.last_sender, signals.call},
            "is unbalanced: the kernel ends before each core that has a part in this flag has set it", {});
    }
    for (const auto& [where, counter] : grid.raised) {
        if (counter.counts.empty()) continue;
        grid.reports.add(
            {&kUnbalanced, counter.counts.back().last_sender, counter.counts.back().call},
            "is unbalanced: {} ends with no CrossCoreWaitFlag for flag {}",
            {name_of_core(where.first).c_str(), where.second});
    }
}

}  // namespace opgen::host
