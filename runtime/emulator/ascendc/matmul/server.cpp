#include "server.h"

#include <map>

#include "../machine/order.h"
#include "../machine/signals.h"

namespace opgen::host::mm {

struct Request {
    Call call;
    Channel channel;
    uint32_t sender;
    size_t object;
    // Null once the sender has ended.
    Work work;
};

struct Mailbox : std::deque<Request> {};

namespace {

// By block. A vector core looks here only after its cube core's signal, so it never finds an earlier launch's.
thread_local std::map<uint32_t, std::shared_ptr<Mailbox>> mailboxes;

// Each use of a channel has a round to itself, so that a wait learns nothing from later signals.
Channel next_of(Channel::Kind kind, uint64_t id) { return {kind, id, next_round({kind, id})}; }

}  // namespace

Client::Client() : index_(core().part)
{
    wait_until(
        next_of(Channel::kServing, core().block), "its cube core's REGIST_MATMUL_OBJ", [](uint64_t n) { return n; });
    mailbox_ = mailboxes[core().block];
}

Client::~Client() { post(0, nullptr); }

void Client::post(size_t object, Work work)
{
    // A request is copied out of one small buffer, after the last has left it.
    acquire(PIPE_S, last_posted_);
    barrier(PIPE_MTE3);
    const Channel channel = next_of(Channel::kRequest, Line(index_, 0).id);
    send(channel, PIPE_MTE3);
    last_posted_ = release(PIPE_MTE3);
    mailbox_->push_back({core().call, channel, index_, object, std::move(work)});
}

void serve(const std::vector<Engine>& engines)
{
    const Call registration = core().call;
    const std::shared_ptr<Mailbox> mailbox = mailboxes[core().block] = std::make_shared<Mailbox>();
    std::vector<std::vector<Engine>> by_sender(core().team.vectors, engines);
    send(next_of(Channel::kServing, core().block), PIPE_MTE3);
    for (size_t ended = 0; ended < by_sender.size();) {
        enter(registration.name, registration.site);
        while (mailbox->empty()) give_way("a vector core to pass its own REGIST_MATMUL_OBJ and end");
        const Request request = std::move(mailbox->front());
        mailbox->pop_front();
        receive(request.channel);
        enter(request.call.name, request.call.site);
        request.work ? request.work(by_sender[request.sender].at(request.object)) : void(++ended);
    }
}

Line::Line(uint32_t vector_core, size_t object) : id(uint64_t(core().block) << 16 | vector_core << 8 | object) {}

void Line::answer() const { send(next_of(Channel::kAnswer, id), PIPE_FIX); }

void Line::await() const
{
    wait_until(next_of(Channel::kAnswer, id), "its cube core's product", [](uint64_t answers) { return answers; });
}

void say_ready() { send(next_of(Channel::kReady, core().block), PIPE_MTE3); }

void await_ready()
{
    wait_until(next_of(Channel::kReady, core().block), "each vector core's IterateAll", [](uint64_t ready) {
        return ready == core().team.vectors;
    });
}

}  // namespace opgen::host::mm
