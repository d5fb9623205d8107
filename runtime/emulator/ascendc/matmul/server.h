// In a mixed kernel a cube core does the products that its vector cores ask for. The host passes the requests as a
// device does, so that what they order is the same.
#pragma once

#include <deque>
#include <functional>

#include "engine.h"

namespace opgen::host::mm {

using Work = std::function<void(Engine&)>;

struct Mailbox;

// A vector core's way to its cube core.
class Client {
public:
    // Waits for the cube core to start serving.
    Client();
    Client(const Client&) = delete;
    ~Client();

    // The work comes after this core's copies to global memory so far. `object` counts the registered ones.
    void post(size_t object, Work work);

private:
    std::shared_ptr<Mailbox> mailbox_;
    uint32_t index_;
    Clock last_posted_;
};

// Gives each vector core its own copy of the engines, and does their work until each Client has ended.
void serve(const std::vector<Engine>& engines);

// The answers about one object to one vector core, which takes them in the order in which they were given.
struct Line {
    Line() = default;
    Line(uint32_t vector_core, size_t object);

    void answer() const;
    void await() const;

    uint64_t id = 0;
};

// Where both vector cores share one product, each says that it is ready, and the cube core waits for both.
void say_ready();
void await_ready();

}  // namespace opgen::host::mm
