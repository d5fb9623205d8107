// Tiling keys that stand for a kernel's template arguments. opgen has read the selections, and instantiates the kernel
// for each. Here the arguments become a key, for the tiling function and for the choice among those kernels.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "graph/c_types.h"

namespace opgen::host {

// Its `value` is anything that converts, so that one list can hold integers of any type, and enums.
struct KeyWord {
    template <class Value>
    KeyWord(Value given) : value(static_cast<uint64_t>(given))
    {
    }

    uint64_t value;
};

struct KeyParameter {
    uint64_t bits;
    // If there are any, a key holds an argument's place among them, and not the argument.
    std::vector<uint64_t> choices;
};

enum KeyChoices { kKeyRanges, kKeyList, kKeyRangesAndList };
constexpr uint64_t kNoKey = ~uint64_t{0};

// Ranges come as their count, and then the first and the last value of each.
inline KeyParameter key_choices(uint64_t bits, KeyChoices form, const std::vector<KeyWord>& words)
{
    KeyParameter parameter{bits, {}};
    size_t next = form == kKeyList ? 0 : 1;
    for (uint64_t ranges = form == kKeyList ? 0 : words.at(0).value; ranges > 0; --ranges, next += 2) {
        for (uint64_t value = words.at(next).value; value <= words.at(next + 1).value; ++value) {
            parameter.choices.push_back(value);
        }
    }
    for (; form != kKeyRanges && next < words.size(); ++next) parameter.choices.push_back(words[next].value);
    return parameter;
}

// The first parameter has the lowest bits.
inline uint64_t tiling_key(const std::vector<KeyParameter>& parameters, const std::vector<KeyWord>& arguments)
{
    uint64_t key = 0, used = 0;
    for (size_t at = 0; at < std::min(parameters.size(), arguments.size()); ++at) {
        const auto& [bits, choices] = parameters[at];
        const uint64_t place = std::find(choices.begin(), choices.end(), arguments[at].value) - choices.begin();
        if (used + bits > 64 || (!choices.empty() && place == choices.size())) return kNoKey;
        key |= (choices.empty() ? arguments[at].value : place) << used;
        used += bits;
    }
    return key;
}

}  // namespace opgen::host

constexpr uint64_t INVALID_TILING_KEY = opgen::host::kNoKey;

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE ::opgen::host::kKeyRanges
#define ASCENDC_TPL_UI_LIST ::opgen::host::kKeyList
#define ASCENDC_TPL_UI_MIX ::opgen::host::kKeyRangesAndList

#define ASCENDC_TPL_BOOL_DECL(...) \
    {                              \
        1, {}                      \
    }
#define ASCENDC_TPL_DATATYPE_DECL(...) \
    {                                  \
        8, {}                          \
    }
#define ASCENDC_TPL_DTYPE_DECL(...) \
    {                               \
        8, {}                       \
    }
#define ASCENDC_TPL_FORMAT_DECL(...) \
    {                                \
        8, {}                        \
    }
#define ASCENDC_TPL_UINT_DECL(name, bits, form, ...) ::opgen::host::key_choices(bits, form, {__VA_ARGS__})
#define ASCENDC_TPL_ARGS_DECL(op_type, ...) \
    static const std::vector<::opgen::host::KeyParameter> opgen_key_parameters = {__VA_ARGS__}
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::opgen::host::tiling_key(opgen_key_parameters, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
