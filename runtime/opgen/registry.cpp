#include "opgen/registry.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <list>
#include <mutex>
#include <thread>
#include <unordered_set>

#include <ATen/core/dispatch/Dispatcher.h>

#include "opgen/soc.h"

namespace opgen {
namespace {

// The library does not link against Python, so that one wheel serves every Python 3.
template <class Symbol>
Symbol* in_python(const char* name)
{
    return reinterpret_cast<Symbol*>(dlsym(RTLD_DEFAULT, name));
}

std::string message_of(const std::exception& error)
{
    const auto* const of_torch = dynamic_cast<const c10::Error*>(&error);
    return of_torch == nullptr ? error.what() : of_torch->msg();
}

class Registry {
public:
    // It is never destroyed, since ops are still called while the process exits.
    static Registry& own()
    {
        static Registry& registry = *new Registry;
        return registry;
    }

    void define(const std::string& space, const char* text)
    {
        while_loading([&] {
            const c10::FunctionSchema schema = torch::schema((space + "::" + text).c_str());
            if (const auto taken = c10::Dispatcher::singleton().findSchema(schema.operator_name())) {
                TORCH_CHECK(
                    false, "cannot define ", schema, ", since the name is taken by ", taken->schema(), ", ",
                    taken->debug());
            }
            library_of(space).def(text);
            register_ready();
        });
    }

    void add_kernel(const std::string& space, const char* name, torch::CppFunction function)
    {
        while_loading([&] {
            const std::string full = space + "::" + name;
            const size_t dot = full.find('.');
            const c10::OperatorName op(full.substr(0, dot), dot == full.npos ? "" : full.substr(dot + 1));
            kernels_.push_back({space, name, op, std::move(function)});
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
        torch::CppFunction function;
    };

    // The dispatcher is locked while it calls this, so the kernels are registered just afterwards.
    struct Listener : c10::OpRegistrationListener {
        void onOperatorRegistered(const c10::OperatorHandle& op) override
        {
            if (const std::lock_guard lock(mutex); awaited.erase(op.operator_name()) == 0 || is_own_turn) {
                return;
            }
            // Python's main thread makes such a call between two instructions.
            const auto call_soon = in_python<int(int (*)(void*), void*)>("Py_AddPendingCall");
            if (syscall(SYS_gettid) != getpid() || call_soon == nullptr || call_soon(catch_up_or_raise, nullptr) != 0) {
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
        if (fault.empty()) {
            return 0;
        }
        in_python<void(void*, const char*)>("PyErr_SetString")(*in_python<void*>("PyExc_RuntimeError"), fault.c_str());
        return -1;
    }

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
            // A loader of the user's own does not ask for the fault.
            TORCH_WARN("no op of ", own_folder(), " is registered: ", fault_);
        }
        is_own_turn = false;
    }

    torch::Library& library_of(const std::string& space)
    {
        const char* const origin = origin_.c_str();
        return libraries_.try_emplace(space, torch::Library::FRAGMENT, space, c10::nullopt, origin, 0).first->second;
    }

    // A kernel that does not fit its op is dropped, and the reason thrown.
    void register_ready()
    {
        for (auto place = kernels_.begin(); place != kernels_.end();) {
            {
                const std::lock_guard lock(listener_->mutex);
                listener_->awaited.insert(place->op);
            }
            const auto defined = c10::Dispatcher::singleton().findSchema(place->op);
            if (!defined) {
                ++place;
                continue;
            }
            Waiting kernel = std::move(*place);
            place = kernels_.erase(place);
            try {
                library_of(kernel.space).impl(kernel.name.c_str(), std::move(kernel.function));
            } catch (const c10::Error& error) {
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

void Library::def(const char* schema) { Registry::own().define(space_, schema); }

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
