// As much of GE, CANN's graph engine, as torchair needs in order to convert a graph and export it. It runs none.
// The classes have the layouts of CANN's, since torchair has their inline functions.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>

#include "runtime.h"

namespace ge {

struct SHARED AscendString {
    AscendString(const char* text);
    const char* GetString() const;
    bool operator<(const AscendString& other) const;
    bool operator==(const AscendString& other) const;

    std::shared_ptr<std::string> text;
};

using Options = std::map<AscendString, AscendString>;

struct SHARED Session {
    explicit Session(const Options&);
    ~Session();
};

struct SHARED Graph {
    uint32_t LoadFromSerializedModelArray(const void* model, size_t size);
    uint32_t SaveToFile(const char* path) const;

    std::shared_ptr<std::string> bytes;
};

AscendString::AscendString(const char* text) : text(std::make_shared<std::string>(text ? text : "")) {}
const char* AscendString::GetString() const { return text ? text->c_str() : ""; }
bool AscendString::operator<(const AscendString& other) const
{
    return std::strcmp(GetString(), other.GetString()) < 0;
}
bool AscendString::operator==(const AscendString& other) const { return !std::strcmp(GetString(), other.GetString()); }

SHARED uint32_t GEInitialize(const Options&) { return 0; }
SHARED uint32_t GEFinalize() { return 0; }
Session::Session(const Options&) {}
Session::~Session() {}

uint32_t Graph::LoadFromSerializedModelArray(const void* model, size_t size)
{
    bytes = std::make_shared<std::string>(std::string(static_cast<const char*>(model), size));
    return 0;
}

uint32_t Graph::SaveToFile(const char* path) const
{
    std::FILE* const file = std::fopen(path, "wb");
    if (!file) return 1;
    const bool is_short = std::fwrite(bytes->data(), 1, bytes->size(), file) != bytes->size();
    return std::fclose(file) != 0 || is_short;
}

// The name and the kind of each input, output or attribute.
using Parts = std::vector<std::pair<AscendString, AscendString>>;

// A package that was built for the host describes each of its operators in a variable, as in `inputs x required`.
EXPORT uint32_t GetRegisteredIrDef(const char* type, Parts& inputs, Parts& outputs, Parts& attributes)
{
    const char* rest = std::getenv((std::string("OPGEN_HOST_PROTOTYPE_") + type).c_str());
    if (!rest) return 1;
    char list[16], name[1024], kind[32];
    for (int length; std::sscanf(rest, "%15s %1023s %31s%n", list, name, kind, &length) == 3; rest += length) {
        (list[0] == 'i' ? inputs : list[0] == 'o' ? outputs : attributes).emplace_back(name, kind);
    }
    return 0;
}

}  // namespace ge

// Every other function of GE calls this. Many of them return an object, and so could not fail with a status.
EXPORT void opgenRefuseGraph(const char* function)
{
    throw std::runtime_error(
        std::string("opgen host runtime: a GE graph can be exported, but not run; there is no ") + function);
}
