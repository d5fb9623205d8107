#include "binding.h"

#include <algorithm>

#ifdef OPGEN_WATCHES_KERNELS
#include <opgen/watched.h>
#endif

namespace opgen {
namespace {

std::string& fault()
{
    static std::string first;
    return first;
}

std::string in_full(const std::string& space, const std::string& name)
{
    return name.find("::") == name.npos ? space + "::" + name : name;
}

bool replaces(const Entry& entry, Binding::Key key)
{
    if (key == c10::DispatchKey::Meta) {
        return entry.has_meta;
    }
    const bool is_autograd = key == c10::DispatchKey::Autograd || key == c10::DispatchKey::AutogradPrivateUse1;
    return (entry.has_adapter && key != c10::DispatchKey::CPU) || (entry.has_derivative && is_autograd);
}

}  // namespace

Binding::Binding(const char* space, Key key, const char* file, uint32_t line, void (*fill)(Binding&))
    : space_(space), key_(key), file_(file), line_(line)
{
    try {
        library_ = new torch::Library(key ? torch::Library::IMPL : torch::Library::FRAGMENT, space, key, file, line);
        fill(*this);
    } catch (const c10::Error& error) {
        fault() = fault().empty() ? c10::str(file, ":", line, ": ", error.msg()) : fault();
    }
}

const Entry* Binding::entry_of(const std::string& name) const
{
    const auto has_name = [full = in_full(space_, name)](const Entry& entry) {
        return std::count(entry.names.begin(), entry.names.end(), full) > 0;
    };
    const auto found = std::find_if(entries().begin(), entries().end(), has_name);
    return found == entries().end() ? nullptr : &*found;
}

bool Binding::has_entry(const c10::FunctionSchema& schema) const
{
    const Entry* const entry = entry_of(c10::toString(schema.operator_name()));
    if (entry != nullptr && !entry->has_adapter) {
        const c10::FunctionSchema own = torch::schema(entry->schema);
        const bool is_same = own.arguments() == schema.arguments() && own.returns() == schema.returns();
        TORCH_CHECK(is_same, "the binding defines ", schema, ", and the entry has ", own, "; make the two alike");
    }
    return entry != nullptr;
}

std::vector<std::string> Binding::names_for(const char* name, Key key) const
{
    const Entry* const entry = entry_of(name);
    if (entry == nullptr) {
        return {in_full(space_, name)};
    }
    return replaces(*entry, key) ? std::vector<std::string>() : entry->names;
}

void Binding::add_kernel(const std::string& full_name, Key key, torch::CppFunction kernel) const
{
    const std::string space = full_name.substr(0, full_name.find("::"));
    (new torch::Library(torch::Library::IMPL, space, key, file_, line_))->impl(full_name.c_str(), std::move(kernel));
}

}  // namespace opgen

// For the loader: why a block stopped short, or null.
extern "C" [[gnu::visibility("default")]] const char* opgen_registration_fault()
{
    return opgen::fault().empty() ? nullptr : opgen::fault().c_str();
}
