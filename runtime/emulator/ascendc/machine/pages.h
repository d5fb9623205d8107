// Memory between two stretches that cannot be touched, so that a pointer which leaves it is caught at once.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <stdexcept>

namespace opgen::host {

class GuardedPages {
public:
    static constexpr size_t kGuardBytes = 1 << 20;

    explicit GuardedPages(size_t bytes)
        : bytes_(bytes + 2 * kGuardBytes), start_(mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
    {
        if (start_ != MAP_FAILED && mprotect(data(), bytes, PROT_READ | PROT_WRITE) == 0) return;
        if (start_ != MAP_FAILED) munmap(start_, bytes_);
        throw std::runtime_error("there is no memory for another core");
    }

    GuardedPages(const GuardedPages&) = delete;
    ~GuardedPages() { munmap(start_, bytes_); }

    uint8_t* data() const { return static_cast<uint8_t*>(start_) + kGuardBytes; }

private:
    size_t bytes_;
    void* start_;
};

}  // namespace opgen::host
