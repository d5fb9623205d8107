// Changes the case of a string's ASCII letters, whatever the locale.

#pragma once

#include <set>
#include <string>
#include <string_view>

#pragma GCC visibility push(hidden)
namespace opgen {

// Every string in an expression is a view, so the few words that a program passes are kept for these to refer to.
inline std::string_view recased(std::string_view text, char from, char to)
{
    thread_local std::set<std::string> words;
    std::string word(text);
    for (char& letter : word) {
        letter = from <= letter && letter < from + 26 ? static_cast<char>(letter - from + to) : letter;
    }
    return *words.insert(std::move(word)).first;
}

inline std::string_view toupper(std::string_view text) { return recased(text, 'a', 'A'); }
inline std::string_view tolower(std::string_view text) { return recased(text, 'A', 'a'); }

}  // namespace opgen
#pragma GCC visibility pop
