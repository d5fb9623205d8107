// What those of some buffers that may be written hold at one time.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>

#include "../checkers/checker.h"

namespace opgen::host {

class Snapshot {
public:
    struct Piece {
        char* data;
        size_t bytes;
        // One byte stands for all, as in poison or zeros.
        std::string held;
        bool is_workspace;

        uintptr_t start() const { return reinterpret_cast<uintptr_t>(data); }

        bool is_unchanged() const
        {
            return !std::memcmp(data, held.data(), held.size()) && (held.size() == bytes || is_uniform(data, bytes));
        }
    };

    explicit Snapshot(std::vector<Memory> buffers)
    {
        std::sort(buffers.begin(), buffers.end(), [](const Memory& a, const Memory& b) { return a.data < b.data; });
        uintptr_t at = 0;
        for (const Memory& buffer : buffers) {
            if (!buffer.data || !buffer.is_written) continue;
            for (at = std::max(at, start_of(buffer)); at < end_of(buffer); at += pieces_.back().bytes) {
                char* const data = reinterpret_cast<char*>(at);
                const size_t bytes = std::min(kPieceBytes, end_of(buffer) - at);
                pieces_.push_back({data, bytes, {data, is_uniform(data, bytes) ? 1 : bytes}, buffer.is_workspace});
            }
        }
    }

    void restore() const
    {
        for (const Piece& piece : pieces_) {
            if (piece.is_unchanged()) continue;
            piece.held.size() == 1 ? std::memset(piece.data, piece.held[0], piece.bytes)
                                   : std::memcpy(piece.data, piece.held.data(), piece.bytes);
        }
    }

    // Whether all but the workspaces hold the same now.
    bool has_same_results() const
    {
        return std::all_of(
            pieces_.begin(), pieces_.end(), [](const Piece& it) { return it.is_workspace || it.is_unchanged(); });
    }

    bool has_same_word(uintptr_t address) const
    {
        for (const Piece& piece : pieces_) {
            for (size_t at = address - piece.start(), left = 4; at < piece.bytes && left--; ++at) {
                if (piece.data[at] != piece.held[at % piece.held.size()]) return false;
            }
        }
        return true;
    }

    // In the order of their addresses.
    const std::vector<Piece>& pieces() const { return pieces_; }
    uint64_t bytes() const { return pieces_.size() * kPieceBytes; }

private:
    static constexpr size_t kPieceBytes = 4 << 10;

    static bool is_uniform(const char* data, size_t bytes) { return !std::memcmp(data, data + 1, bytes - 1); }

    std::vector<Piece> pieces_;
};

}  // namespace opgen::host
