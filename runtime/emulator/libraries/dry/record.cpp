#include "dry/record.h"

#include <cstdio>
#include <mutex>
#include <utility>

namespace opgen_host::dry {
namespace {

auto& record_mutex = *new std::mutex;
auto& launches = *new std::vector<std::string>;

}  // namespace

void note_launch(const std::string& json)
{
    std::lock_guard lock(record_mutex);
    launches.push_back(json);
}

std::string hex(const void* bytes, size_t count)
{
    std::string digits;
    for (size_t index = 0; index < count; ++index) {
        char pair[3];
        std::snprintf(pair, sizeof pair, "%02x", static_cast<const unsigned char*>(bytes)[index]);
        digits += pair;
    }
    return '"' + digits + '"';
}

std::string quoted(const std::string& bytes)
{
    std::string json = "\"";
    for (const char byte : bytes) json += "\\u00" + hex(&byte, 1).substr(1, 2);
    return json + '"';
}

// The launches since the last call of this. The text lasts until the next.
EXPORT const char* opgenTraceTake()
{
    static std::string taken;
    std::lock_guard lock(record_mutex);
    taken = joined(std::exchange(launches, {}));
    return taken.c_str();
}

}  // namespace opgen_host::dry
