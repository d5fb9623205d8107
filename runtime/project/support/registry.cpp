#include "opgen/registry.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <list>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <variant>

#include <ATen/core/dispatch/Dispatcher.h>

#include "opgen/bound.h"
#include "opgen/soc.h"
#include "opgen/tensors.h"

namespace opgen {
namespace {

// The library does not link against Python, so that one wheel serves every Python 3.
template <class Symbol>
Symbol* in_python(const char* name)
{
    return reinterpret_cast<Symbol*>(dlsym(RTLD_DEFAULT, name));
}

// Has this thread call the function before its next Python instruction. Only Python's main thread can do that.
bool call_from_python(int (*function)(void*))
{
    const auto call_soon = in_python<int(int (*)(void*), void*)>("Py_AddPendingCall");
    return syscall(SYS_gettid) == getpid() && call_soon != nullptr && call_soon(function, nullptr) == 0;
}

// What such a function returns to raise an exception.
int raise_in_python(const char* type, const std::string& message)
{
    in_python<void(void*, const char*)>("PyErr_SetString")(*in_python<void*>(type), message.c_str());
    return -1;
}

std::string message_of(const std::exception& error)
{
    const auto* const of_torch = dynamic_cast<const c10::Error*>(&error);
    return of_torch == nullptr ? error.what() : of_torch->msg();
}

c10::OperatorName operator_name(const std::string& full)
{
    const size_t dot = full.find('.');
    return {full.substr(0, dot), dot == full.npos ? "" : full.substr(dot + 1)};
}

// Values are handed on by position, so names and defaults may differ, unless a name has moved.
bool are_alike(const std::vector<c10::Argument>& ours, const std::vector<c10::Argument>& theirs)
{
    const auto is_alike = [&](const c10::Argument& our, const c10::Argument& their) {
        const auto has_its_name = [&](const c10::Argument& other) { return other.name() == our.name(); };
        const bool has_moved =
            !our.name().empty() && !has_its_name(their) && std::any_of(theirs.begin(), theirs.end(), has_its_name);
        return *our.type() == *their.type() && is_written(our) == is_written(their) && !has_moved;
    };
    return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), is_alike);
}

// A kernel that is made from the one that an op of the package has.
struct Binding {
    c10::OperatorName own;
    c10::DispatchKey key;
    BoxedFunction* fallback;
    // Whether it gives way to a kernel that the op already has for the key.
    bool yields;
};

torch::CppFunction bound_kernel(
    const c10::OperatorHandle& own, const c10::FunctionSchema& theirs, const Binding& binding)
{
    TORCH_CHECK(
        are_alike(own.schema().arguments(), theirs.arguments()) && are_alike(own.schema().returns(), theirs.returns()),
        "It differs from the op that is bound to it, ", own.schema());
    auto kernel = std::make_unique<BoundKernel>(own, binding.key, binding.fallback);
    return torch::dispatch(binding.key, torch::CppFunction::makeFromBoxedFunctor(std::move(kernel)));
}

using Source = std::variant<torch::CppFunction, Binding>;

class Registry {
public:
    // It is never destroyed, since ops are still called while the process exits.
    static Registry& own()
    {
        static Registry& registry = *new Registry;
        return registry;
    }

    void define(const std::string& space, const char* text, const std::vector<at::Tag>& tags)
    {
        while_loading([&] {
            const c10::FunctionSchema schema = torch::schema((space + "::" + text).c_str());
            if (const auto taken = c10::Dispatcher::singleton().findSchema(schema.operator_name())) {
                TORCH_CHECK(
                    false, "cannot define ", schema, ", since the name is taken by ", taken->schema(), ", ",
                    taken->debug());
            }
            library_of(space).def(text, tags);
            register_ready();
        });
    }

    void add_kernel(const std::string& space, const char* name, Source source)
    {
        while_loading([&] {
            kernels_.push_back({space, name, operator_name(space + "::" + name), std::move(source)});
            register_ready();
        });
    }

    // Null if the library has loaded well.
    const char* fault() const { return fault_.empty() ? nullptr : fault_.c_str(); }

    // To be called once the library has loaded. Gives the reason for which a kernel did not fit its op, if one did not.
    std::string catch_up()
    {
        const std::lock_guard lock(mutex_);
        std::string faults;
        for (bool is_done = false; !is_done;) {
            try {
                register_ready();
                is_done = true;
            } catch (const std::exception& error) {
                faults = c10::str(own_folder(), ": ", message_of(error));
            }
        }
        return faults;
    }

private:
    struct Waiting {
        std::string space;
        std::string name;
        c10::OperatorName op;
        Source source;
    };

    // The dispatcher is locked while it calls this, so the kernels are registered just afterwards.
    struct Listener : c10::OpRegistrationListener {
        void onOperatorRegistered(const c10::OperatorHandle& op) override
        {
            if (const std::lock_guard lock(mutex); awaited.erase(op.operator_name()) == 0 || is_own_turn) {
                return;
            }
            if (!call_from_python(catch_up_or_raise)) {
                std::thread(catch_up_or_warn).detach();
            }
        }

        void onOperatorDeregistered(const c10::OperatorHandle&) override {}

        // Nothing else is locked while this is.
        std::mutex mutex;
        std::unordered_set<c10::OperatorName> awaited;
    };

    Registry() : listener_(new Listener)
    {
        listening_ = std::make_unique<c10::RegistrationHandleRAII>(
            c10::Dispatcher::singleton().addRegistrationListener(std::unique_ptr<Listener>(listener_)));
    }

    static int catch_up_or_raise(void*)
    {
        const std::string fault = own().catch_up();
        return fault.empty() ? 0 : raise_in_python("PyExc_RuntimeError", fault);
    }

    static int raise_fault(void*) { return raise_in_python("PyExc_ImportError", own().fault_); }

    static void catch_up_or_warn()
    {
        if (const std::string fault = own().catch_up(); !fault.empty()) {
            TORCH_WARN(fault);
        }
    }

    template <class Work>
    void while_loading(const Work& work)
    {
        const std::lock_guard lock(mutex_);
        if (!fault_.empty()) {
            return;
        }
        is_own_turn = true;
        try {
            work();
        } catch (const std::exception& error) {
            fault_ = message_of(error);
            kernels_.clear();
            libraries_.clear();
            // A plain `torch.ops.load_library` does not ask for the fault.
            if (!call_from_python(raise_fault)) {
                TORCH_WARN("no op of ", own_folder(), " is registered: ", fault_);
            }
        }
        is_own_turn = false;
    }

    torch::Library& library_of(const std::string& space)
    {
        const char* const origin = origin_.c_str();
        return libraries_.try_emplace(space, torch::Library::FRAGMENT, space, c10::nullopt, origin, 0).first->second;
    }

    // If a kernel does not fit its op, all that wait for that op are dropped, and the reason is thrown.
    void register_ready()
    {
        for (auto place = kernels_.begin(); place != kernels_.end();) {
            {
                const std::lock_guard lock(listener_->mutex);
                listener_->awaited.insert(place->op);
            }
            const auto defined = c10::Dispatcher::singleton().findSchema(place->op);
            const Binding* const binding = std::get_if<Binding>(&place->source);
            const auto own = binding == nullptr ? defined : c10::Dispatcher::singleton().findSchema(binding->own);
            if (!defined || !own) {
                ++place;
                continue;
            }
            try {
                torch::CppFunction function = binding == nullptr
                                                  ? std::get<torch::CppFunction>(std::move(place->source))
                                                  : bound_kernel(*own, defined->schema(), *binding);
                if (binding == nullptr || !binding->yields || !defined->hasKernelForDispatchKey(binding->key)) {
                    library_of(place->space).impl(place->name.c_str(), std::move(function));
                }
                place = kernels_.erase(place);
            } catch (const c10::Error& error) {
                kernels_.remove_if([&](const Waiting& kernel) { return kernel.op == defined->operator_name(); });
                TORCH_CHECK(
                    false, "cannot give a kernel to ", defined->schema(), ", ", defined->debug(), ".\n", error.msg());
            }
        }
    }

    // Whether this thread is registering the package's own ops.
    static inline thread_local bool is_own_turn = false;

    std::mutex mutex_;
    // What torch calls the place of these registrations.
    const std::string origin_ = own_folder();
    std::unordered_map<std::string, torch::Library> libraries_;
    std::list<Waiting> kernels_;
    std::string fault_;
    // The dispatcher owns it.
    Listener* listener_;
    std::unique_ptr<c10::RegistrationHandleRAII> listening_;
};

}  // namespace

Library::Library(const char* space, void (*fill)(Library&)) : space_(space) { fill(*this); }

void Library::def(const char* schema, const std::vector<at::Tag>& tags)
{
    Registry::own().define(space_, schema, tags);
}

void Library::bind(const char* name, c10::DispatchKey key, const char* own, BoxedFunction* fallback)
{
    Registry::own().add_kernel(space_, name, Binding{operator_name(own), key, fallback, fallback != nullptr});
    for (const c10::DispatchKey stray : stray_keys(key)) {
        Registry::own().add_kernel(space_, name, Binding{operator_name(own), stray, fallback, true});
    }
}

void Library::add_kernel(const char* name, torch::CppFunction kernel)
{
    Registry::own().add_kernel(space_, name, std::move(kernel));
}

}  // namespace opgen

// For the loader: why nothing was registered, or null.
extern "C" [[gnu::visibility("default")]] const char* opgen_registration_fault()
{
    return opgen::Registry::own().fault();
}
