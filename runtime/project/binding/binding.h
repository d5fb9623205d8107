// This comes before each source of the package's binding, and stands between its TORCH_LIBRARY blocks and torch. An op
// with an entry is defined by that entry, and keeps those of the binding's kernels that the entry does not replace.
// All else goes to torch as it is.

#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <torch/library.h>

#pragma GCC visibility push(hidden)
namespace opgen {

struct Entry {
    // The op's full name, and then those that `bind` defines.
    std::vector<std::string> names;
    const char* schema;
    // What opgen has registered.
    bool has_adapter, has_meta, has_derivative;
    // Whether its body launches any of the binding's own kernels.
    bool has_kernels;
};

const std::vector<Entry>& entries();

class Binding {
public:
    using Key = c10::optional<c10::DispatchKey>;

    // Fills it at once. A fault is kept for the loader, since an exception while a library loads ends the process.
    Binding(const char* space, Key key, const char* file, uint32_t line, void (*fill)(Binding&));

    template <class Schema>
    Binding& def(Schema&& written, const std::vector<at::Tag>& tags = {})
    {
        c10::FunctionSchema schema = torch::schema(std::forward<Schema>(written));
        if (!has_entry(schema)) {
            library_->def(std::move(schema), tags);
        }
        return *this;
    }

    template <class Function, class = std::enable_if_t<!std::is_convertible_v<Function, std::vector<at::Tag>>>>
    Binding& def(const char* schema, Function&& function)
    {
        const std::string name(schema, std::strcspn(schema, " ("));
        if (std::strchr(schema, '(') ? has_entry(torch::schema(schema)) : entry_of(name) != nullptr) {
            return impl(name.c_str(), std::forward<Function>(function));
        }
        library_->def(schema, std::forward<Function>(function));
        return *this;
    }

    template <class Function>
    Binding& impl(const char* name, Function&& function)
    {
        return add(name, key_, std::forward<Function>(function));
    }

    template <class Function>
    Binding& impl(const char* name, c10::DispatchKey key, Function&& function)
    {
        return add(name, key, std::forward<Function>(function));
    }

    template <class Function>
    Binding& impl(const char* name, c10::DeviceType device, Function&& function)
    {
        return add(name, c10::computeDispatchKey({}, {}, c10::Device(device)), std::forward<Function>(function));
    }

    template <class Function>
    Binding& fallback(Function&& function)
    {
        library_->fallback(std::forward<Function>(function));
        return *this;
    }

    template <class Class>
    auto class_(const std::string& name)
    {
        return library_->class_<Class>(name);
    }

    Binding& set_python_module(const char* module, const char* context = "")
    {
        library_->set_python_module(module, context);
        return *this;
    }

private:
    // Null for an op that the specs do not have.
    const Entry* entry_of(const std::string& name) const;
    // Raises if the entry keeps the binding's body, and has another schema than the one that this body was written for.
    bool has_entry(const c10::FunctionSchema& schema) const;
    // The full names under which a kernel for this key goes.
    std::vector<std::string> names_for(const char* name, Key key) const;
    void add_kernel(const std::string& full_name, Key key, torch::CppFunction kernel) const;

    template <class Function>
    Binding& add(const char* name, Key key, Function&& function)
    {
        const std::vector<std::string> names = names_for(name, key);
        if constexpr (std::is_same_v<std::decay_t<Function>, torch::CppFunction>) {
            TORCH_CHECK(names.size() < 2, "the kernel of ", name, " is a CppFunction, and so serves only one name");
        }
        for (const std::string& full_name : names) {
            add_kernel(full_name, key, torch::CppFunction(std::forward<Function>(function)));
        }
        return *this;
    }

    std::string space_;
    Key key_;
    const char* file_;
    uint32_t line_;
    // It is never destroyed, since ops are still called while the process exits.
    torch::Library* library_ = nullptr;
};

}  // namespace opgen
#pragma GCC visibility pop

#define OPGEN_BINDING(space, key, library, fill)                                                         \
    static void fill(::opgen::Binding&);                                                                 \
    static const ::opgen::Binding C10_CONCATENATE(fill, _binding)(space, key, __FILE__, __LINE__, fill); \
    void fill(::opgen::Binding& library)
#define OPGEN_BINDING_NAME C10_CONCATENATE(opgen_fill_, __COUNTER__)

#undef TORCH_LIBRARY
#undef TORCH_LIBRARY_FRAGMENT
#undef TORCH_LIBRARY_IMPL
#define TORCH_LIBRARY(space, library) OPGEN_BINDING(C10_STRINGIZE(space), c10::nullopt, library, OPGEN_BINDING_NAME)
#define TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define TORCH_LIBRARY_IMPL(space, key, library) \
    OPGEN_BINDING(C10_STRINGIZE(space), c10::DispatchKey::key, library, OPGEN_BINDING_NAME)
