// Streams, events and captured graphs. Work runs as it is submitted, which is one of the orders that a
// device may choose, so there is never anything to wait for. Only a capture holds work back.
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include "acl/runtime.h"

namespace opgen_host {

struct Graph {
    std::vector<Task> tasks;
    bool capturing = true;
    // The reference that the caller holds, until aclmdlRIDestroy.
    std::shared_ptr<Graph> self;
};

struct Stream {
    int32_t id;
    // The last capture that this stream began or joined.
    std::shared_ptr<Graph> graph;
};

struct Event {
    std::chrono::steady_clock::time_point time;
    std::shared_ptr<Graph> graph;
};

namespace {

// Guards every graph, and the `graph` of streams and events.
auto& mutex = *new std::recursive_mutex;

bool is_open(const std::shared_ptr<Graph>& graph) { return graph && graph->capturing; }

bool is_captured(const Stream* stream)
{
    std::lock_guard lock(mutex);
    return stream && is_open(stream->graph);
}

}  // namespace

Status submit(Stream* stream, Task task)
{
    if (std::lock_guard lock(mutex); is_captured(stream)) {
        stream->graph->tasks.push_back(std::move(task));
        return kOk;
    }
    return task();
}

EXPORT Status aclrtCreateStream(Stream** stream)
{
    static std::atomic<int32_t> next_id;
    *stream = new Stream{next_id++, nullptr};
    return kOk;
}

EXPORT Status aclrtCreateStreamWithConfig(Stream** stream, uint32_t, uint32_t) { return aclrtCreateStream(stream); }

EXPORT Status aclrtDestroyStream(Stream* stream)
{
    delete stream;
    return kOk;
}

EXPORT Status aclrtDestroyStreamForce(Stream* stream) { return aclrtDestroyStream(stream); }

EXPORT Status aclrtStreamGetId(Stream* stream, int32_t* id)
{
    *id = stream ? stream->id : -1;
    return kOk;
}

EXPORT Status aclrtStreamQuery(Stream*, int* status)
{
    *status = 0;  // ACL_STREAM_STATUS_COMPLETE
    return kOk;
}

EXPORT Status aclrtSynchronizeStream(Stream* stream)
{
    if (is_captured(stream)) return fail(kStreamCaptured, "cannot wait for a stream that is being captured");
    return check_queue();
}

EXPORT Status aclrtSynchronizeStreamWithTimeout(Stream* stream, int32_t) { return aclrtSynchronizeStream(stream); }

EXPORT Status aclrtSynchronizeDevice() { return check_queue(); }

EXPORT Status aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

EXPORT Status aclrtCreateEvent(Event** event)
{
    *event = new Event;
    return kOk;
}

EXPORT Status aclrtCreateEventWithFlag(Event** event, uint32_t) { return aclrtCreateEvent(event); }

EXPORT Status aclrtCreateEventExWithFlag(Event** event, uint32_t) { return aclrtCreateEvent(event); }

EXPORT Status aclrtDestroyEvent(Event* event)
{
    delete event;
    return kOk;
}

EXPORT Status aclrtRecordEvent(Event* event, Stream* stream)
{
    std::lock_guard lock(mutex);
    *event = {std::chrono::steady_clock::now(), is_captured(stream) ? stream->graph : nullptr};
    return kOk;
}

// Waiting for a captured event is how a second stream joins a capture.
EXPORT Status aclrtStreamWaitEvent(Stream* stream, Event* event)
{
    std::lock_guard lock(mutex);
    if (stream && is_open(event->graph)) stream->graph = event->graph;
    return kOk;
}

EXPORT Status aclrtResetEvent(Event*, Stream*) { return kOk; }

EXPORT Status aclrtSynchronizeEvent(Event*) { return check_queue(); }

EXPORT Status aclrtQueryEventStatus(Event*, int* status)
{
    *status = 1;  // ACL_EVENT_RECORDED_STATUS_COMPLETE
    return kOk;
}

EXPORT Status aclrtQueryEventWaitStatus(Event*, int* status)
{
    *status = 0;  // ACL_EVENT_WAIT_STATUS_COMPLETE
    return kOk;
}

EXPORT Status aclrtEventElapsedTime(float* milliseconds, Event* start, Event* end)
{
    std::lock_guard lock(mutex);
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    return kOk;
}

EXPORT Status aclmdlRICaptureBegin(Stream* stream, int)
{
    std::lock_guard lock(mutex);
    if (!stream || is_captured(stream)) return fail(kInvalidParameter, "this stream cannot begin a capture");
    stream->graph = std::make_shared<Graph>();
    stream->graph->self = stream->graph;
    return kOk;
}

EXPORT Status aclmdlRICaptureGetInfo(Stream* stream, int* active, Graph** graph)
{
    std::lock_guard lock(mutex);
    const bool captured = is_captured(stream);
    if (active) *active = captured;
    if (graph) *graph = captured ? stream->graph.get() : nullptr;
    return kOk;
}

EXPORT Status aclmdlRICaptureEnd(Stream* stream, Graph** graph)
{
    std::lock_guard lock(mutex);
    if (!is_captured(stream)) return fail(kInvalidParameter, "this stream is not being captured");
    stream->graph->capturing = false;
    *graph = stream->graph.get();
    return kOk;
}

EXPORT Status aclmdlRIExecuteAsync(Graph* graph, Stream* stream)
{
    if (!graph || graph->capturing) return fail(kInvalidParameter, "the graph's capture has not ended");
    for (const Task& task : graph->tasks) {
        if (Status status = submit(stream, task)) return status;
    }
    return kOk;
}

EXPORT Status aclmdlRIDestroy(Graph* graph)
{
    if (!graph) return fail(kInvalidParameter, "the graph is null");
    std::lock_guard lock(mutex);
    graph->tasks.clear();
    graph->capturing = false;
    auto last_owner = std::move(graph->self);
    return kOk;
}

}  // namespace opgen_host
