#include "signals.h"

#include "scheduler.h"

namespace opgen::host {
namespace {

ChannelKey key_of(const Channel& channel) { return {channel.kind, channel.id, channel.round}; }

}  // namespace

void send(Channel channel, pipe_t after)
{
    Block& block = running_block();
    Grid::Signals& signals = block.grid.channels[key_of(channel)];
    // The scalar pipe issues the signal. What its writes leave in the cache is checked apart.
    order(PIPE_S, after);
    signals.news.add(block.news);
    const Clock finished = release(after);
    join(signals.news.by_block[block.block], finished), join(block.grid.vouched[block.block], finished);
    ++signals.count, ++block.grid.progress;
}

uint64_t signals_on(Channel channel) { return running_block().grid.channels[key_of(channel)].count; }

void receive(Channel channel)
{
    Block& block = running_block();
    block.news.add(block.grid.channels[key_of(channel)].news);
    // A block that waits at a barrier also waits for its own signal.
    if (const auto own = block.news.by_block.find(block.block); own != block.news.by_block.end())
        acquire(PIPE_S, own->second);
    ++block.grid.progress;
}

uint64_t next_round(Channel channel) { return running_block().rounds[key_of(channel)]++; }

void give_way(const char* waits_for)
{
    constexpr int kPatience = 1 << 12;
    Block& block = running_block();
    Polling& polling = block.polling;
    if (polling.progress_seen != block.grid.progress)
        polling.progress_seen = block.grid.progress, polling.idle_turns = 0;
    if (++polling.idle_turns < kPatience) {
        yield();
        block.issued.done[PIPE_S] = ++block.grid.calls;
        return;
    }
    // It may be waiting for the block that stopped, whose fault is the one to mend.
    if (block.grid.has_stopped_block) throw Stop();
    const uint32_t cores = most_cores(block.grid.launch.chip);
    if (block.blocks <= cores) fault("would wait for ever for {}", waits_for);
    fault("would wait for ever for {}: a chip runs at most {} blocks at once", waits_for, cores);
}

void note_read(uintptr_t address)
{
    constexpr int kWindow = 256;
    Block& block = running_block();
    auto& [reads, lowest, highest, calls, progress_seen, idle_turns] = block.polling;
    if (reads == 0 || address < lowest[0]) lowest[0] = address;
    if (reads == 0 || address > highest[0]) highest[0] = address;
    // A loop that polls is short, so the end of a window has all of its reads.
    if (reads >= kWindow - kWindow / 16) calls.insert(key_of(block.call));
    if (++reads < kWindow) return;
    const bool polls = lowest[0] == lowest[1] && highest[0] == highest[1];
    reads = 0, lowest[1] = lowest[0], highest[1] = highest[0];
    if (polls) block.grid.polls.merge(calls);
    calls.clear();
    if (polls) return give_way("another block to change the global memory that it keeps reading");
    ++block.grid.progress;
}

}  // namespace opgen::host
