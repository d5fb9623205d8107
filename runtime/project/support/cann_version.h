// The order of CANN's versions, as torch_npu's IsGteCANNVersion has it. A fork and a package have to choose alike.

#pragma once

#include <strings.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace opgen {

class CannVersion {
public:
    explicit CannVersion(const std::string& text) : words_(1)
    {
        for (const char letter : text) {
            if (letter == '.' || letter == '-') {
                words_.emplace_back();
            } else {
                words_.back() += letter;
            }
        }
    }

    bool is_at_least(const CannVersion& other) const
    {
        const auto ours = series(), theirs = other.series();
        if (!ours || !theirs) {
            return false;
        }
        if (*ours != *theirs) {
            return *ours > *theirs;
        }
        return *ours < Series{8, 5} ? old_rank() >= other.old_rank() : rank() >= other.rank();
    }

private:
    using Series = std::array<int, 2>;
    // A version in no known form has none, and so comes before all others of its series.
    using Rank = std::optional<std::array<int, 4>>;

    // The number that makes up the rest of a word, after `prefix` in any case.
    std::optional<int> number(size_t word, const std::string& prefix = "") const
    {
        if (word >= words_.size() || strncasecmp(words_[word].c_str(), prefix.c_str(), prefix.size()) != 0) {
            return std::nullopt;
        }
        const std::string digits = words_[word].substr(prefix.size());
        const bool is_number =
            !digits.empty() && digits.size() < 10 && digits.find_first_not_of("0123456789") == digits.npos;
        return is_number ? std::optional(std::stoi(digits)) : std::nullopt;
    }

    std::optional<Series> series() const
    {
        const auto major = number(0), minor = number(1);
        return major && minor && words_.size() > 2 ? std::optional(Series{*major, *minor}) : std::nullopt;
    }

    // Before 8.5, the order is 8.2.T1, 8.2.RC1, 8.2.RC1.alpha002, 8.2.0.alpha002 and 8.2.0.
    Rank old_rank() const
    {
        const auto trial = number(2, "T"), candidate = number(2, "RC"), patch = number(2), preview = number(3, "alpha");
        if (words_.size() != (preview ? 4u : 3u)) {
            return std::nullopt;
        }
        if (patch) {
            return {{2, *patch, !preview, preview.value_or(0)}};
        }
        if (candidate) {
            return {{1, *candidate, 0, preview.value_or(0)}};
        }
        return trial && !preview ? Rank({0, *trial, 0, 0}) : std::nullopt;
    }

    // From 8.5 on, it is 9.0.0.alpha002, 9.0.0-beta.1, 9.0.0-rc and 9.0.0.
    Rank rank() const
    {
        const std::array<std::string, 3> stages = {"alpha", "beta", "rc"};
        const auto patch = number(2);
        if (patch && words_.size() == 3) {
            return {{*patch, int(stages.size()), 0, 0}};
        }
        for (int stage = 0; patch && words_.size() <= 5 && stage < int(stages.size()); ++stage) {
            const bool is_bare = words_[3] == stages[stage], is_last = words_.size() == 4;
            const auto preview = is_bare   ? (is_last ? 0 : number(4))
                                 : is_last ? number(3, stages[stage])
                                           : std::nullopt;
            if (preview) {
                return {{*patch, stage, *preview, 0}};
            }
        }
        return std::nullopt;
    }

    std::vector<std::string> words_;
};

}  // namespace opgen
