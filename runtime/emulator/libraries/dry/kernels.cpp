// aclnn kernels. A compiled adapter calls one through an untyped pointer, so all that can be noted here is
// what is in the registers and on the stack. The tracer works out which of that is which argument.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "../../support/opgen/dry.h"
#include "dry/record.h"

namespace opgen_host::dry {
namespace {

using opgen::dry::Argument;

#if defined(__x86_64__)
constexpr size_t kRegisters = 6;
#else
constexpr size_t kRegisters = 8;
#endif
// The longest aclnn signatures have about seventy parameters.
constexpr size_t kMostWords = 160;

// OPGEN_TRACE_WITHOUT lists the kernels that this machine is to lack, each between commas.
bool is_present(const std::string& kernel)
{
    const char* const absent = std::getenv("OPGEN_TRACE_WITHOUT");
    return !absent || !std::strstr(absent, (',' + kernel + ',').c_str());
}

// Reads through a pipe, which fails where reading the memory itself would crash.
bool read_text(uint64_t word, std::string& text)
{
    int ends[2];
    if (word < 4096 || pipe(ends) != 0) return false;
    char byte = 1;
    while (text.size() < 4096 && write(ends[1], reinterpret_cast<const char*>(word) + text.size(), 1) == 1 &&
           read(ends[0], &byte, 1) == 1 && byte != 0) {
        text += byte;
    }
    close(ends[0]);
    close(ends[1]);
    return byte == 0;
}

std::string describe(uint64_t word)
{
    std::string json = "{\"bytes\":" + hex(&word, sizeof word), text;
    if (const Handle* handle = find_handle(reinterpret_cast<const void*>(word))) {
        json += ",\"handle\":" + handle->json;
    } else if (read_text(word, text)) {
        json += ",\"text\":" + quoted(text);
    }
    return json + "}";
}

// A call ends in the addresses of two locals of the caller's, a size and an executor. Both are still zero, unless the
// caller left the executor unset.
size_t count_arguments(const std::vector<uint64_t>& words, const uint64_t* stack)
{
    const auto is_local = [&](uint64_t word) {
        const auto* local = reinterpret_cast<const uint64_t*>(word);
        return word % 8 == 0 && local >= stack && local < stack + 4096;
    };
    const auto is_blank = [&](uint64_t word) {
        return is_local(word) && *reinterpret_cast<const uint64_t*>(word) == 0;
    };
    const auto find_end = [&](const auto& is_executor) {
        const auto is_end = [&](uint64_t size, uint64_t executor) { return is_blank(size) && is_executor(executor); };
        return std::adjacent_find(words.begin(), words.end(), is_end);
    };
    auto end = find_end(is_blank);
    if (end == words.end()) end = find_end(is_local);
    return end - words.begin();
}

// There are two thousand callers, which compile several times as quickly with no object to destroy.
Status plan(const char* kernel, const uint64_t (&given)[8], const double (&reals)[8], const void* frame)
{
    const auto* stack = static_cast<const uint64_t*>(frame);
    std::vector<uint64_t> words(given, given + kRegisters);
    words.insert(words.end(), stack, stack + kMostWords);
    const size_t count = count_arguments(words, stack);
    // Two empty strings can pass for the end, so some more is noted in case the tracer knows better.
    const size_t noted = std::min(words.size(), count + 24);
    note_launch(
        "{\"name\":" + quoted(kernel) + ",\"registers\":" + std::to_string(kRegisters) +
        ",\"count\":" + std::to_string(count) + ",\"words\":" + list(words.data(), noted, describe) +
        ",\"reals\":" + list(reals, std::size(reals), [](double real) { return hex(&real, sizeof real); }) + "}");
    return kOk;
}

#define PLAN(function, kernel)                                                                                    \
    static Status function(                                                                                       \
        uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h, double s, \
        double t, double u, double v, double w, double x, double y, double z)                                     \
    {                                                                                                             \
        return plan(kernel, {a, b, c, d, e, f, g, h}, {s, t, u, v, w, x, y, z}, __builtin_dwarf_cfa());           \
    }

Status do_nothing() { return kOk; }

template <class Function>
void* if_present(const char* kernel, Function* function)
{
    return is_present(kernel) ? reinterpret_cast<void*>(function) : nullptr;
}

// A kernel whose name is learnt only as it is looked for takes the next of these places, each of which has a function.
constexpr size_t kPlaces = 512;
auto& places_mutex = *new std::mutex;
auto* const kernel_at = new std::string[kPlaces];

template <size_t kPlace>
PLAN(plan_at, kernel_at[kPlace].c_str())

template <size_t... kPlace>
void* plan_of(size_t place, std::index_sequence<kPlace...>)
{
    static constexpr std::array kPlans{plan_at<kPlace>...};
    return reinterpret_cast<void*>(kPlans[place]);
}

void* new_plan(const std::string& kernel)
{
    std::lock_guard lock(places_mutex);
    for (size_t place = 0; place < kPlaces; ++place) {
        if (kernel_at[place].empty()) kernel_at[place] = kernel;
        if (kernel_at[place] == kernel) return plan_of(place, std::make_index_sequence<kPlaces>());
    }
    return nullptr;
}

std::string describe_typed(const Argument& argument)
{
    const bool is_real = !std::strcmp(argument.type, "float") || !std::strcmp(argument.type, "double");
    uint64_t word = argument.pointer ? reinterpret_cast<uint64_t>(argument.pointer) : argument.integer;
    if (is_real) std::memcpy(&word, &argument.real, sizeof word);
    return "[" + quoted(argument.type) + "," + describe(word) + "]";
}

}  // namespace

// An adapter that opgen built says what its arguments are, whatever the kernel is called.
EXPORT void opgenTraceLaunch(const char* kernel, const Argument* arguments, size_t count)
{
    note_launch("{\"name\":" + quoted(kernel) + ",\"typed\":" + list(arguments, count, describe_typed) + "}");
}

// The build defines one for each kernel that the installed torch_npu names.
// The loader asks an ifunc for its address, and takes null for a function that is not there.
#define KERNEL(name)                                                                 \
    PLAN(plan_##name, #name)                                                         \
    extern "C" void* find_plan_##name() { return if_present(#name, plan_##name); }   \
    extern "C" void* find_##name() { return if_present(#name, do_nothing); }         \
    EXPORT void name##GetWorkspaceSize() __attribute__((ifunc("find_plan_" #name))); \
    EXPORT void name() __attribute__((ifunc("find_" #name)));

// Either function of any aclnn kernel. It is null for another name, and for a kernel that the machine lacks.
EXPORT void* opgenTraceKernel(const char* name)
{
    const std::string function = name, kernel = function.substr(0, function.rfind("GetWorkspaceSize"));
    if (function.rfind("aclnn", 0) != 0 || !is_present(kernel)) return nullptr;
    return kernel == function ? reinterpret_cast<void*>(do_nothing) : new_plan(kernel);
}

}  // namespace opgen_host::dry

// A library that was built outside torch_npu finds this before torch_npu's own, and so has any kernel at all.
SHARED void* GetOpApiFuncAddr(const char* name)
{
    static void* const own = dlopen("libopapi.so", RTLD_LAZY | RTLD_NOLOAD);
    void* const found = dlsym(own, name);
    return found ? found : opgen_host::dry::opgenTraceKernel(name);
}
