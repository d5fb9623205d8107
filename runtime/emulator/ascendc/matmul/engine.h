// What a Matmul has a cube core do. It reads its operands on MTE2 and writes its result on FIX, as a device does, but
// keeps what is between on the host: that part is CANN's, and no kernel can get it wrong.
#pragma once

#include <optional>

#include "matrix.h"

namespace opgen::host::mm {

struct Operand {
    Place place;
    bool is_transposed = false;
};

struct Sizes {
    int64_t m, n, k;
};

// For the whole result, unless `columns` has one for each.
struct Quantizers {
    uint64_t all;
    Place columns;
};

// What a kernel has set since the engine last heard from it.
struct Settings {
    std::optional<Operand> a, b;
    // A place that is nowhere turns it off.
    std::optional<Place> bias;
    // A size of -1 stays as it is.
    std::optional<Sizes> share;
    std::optional<Quantizers> quantizers;
};

class Engine {
public:
    explicit Engine(const Form& form) : form(form) {}

    void init(const TCubeTiling* given);
    void set_whole(Sizes sizes, int64_t kb, int64_t kc);
    void apply(const Settings& settings);

    // These go through a core's share a tile at a time.
    int64_t tiles() const;
    bool next(bool accumulates, const Place& sums = {});
    void take(const Place& to, Writing writing);
    // What a tile takes when it is written by itself, and the room that is kept for each.
    uint64_t tile_bytes(int64_t index) const;
    uint64_t tile_room() const { return result_bytes(uint64_t(tiling.baseM) * tiling.baseN); }

    void all(const Place& to, Writing writing);
    void batch(const Place& to, Batch batch, Writing writing, uint32_t loop = 0);

    uint64_t result_bytes(uint64_t elements) const { return elements * bits_of(form.c.dtype) / 8; }

    const Form form;
    TCubeTiling tiling;
    // What a kernel's own copies are given.
    uint64_t user_tiling = 0, user_data = 0;

private:
    // A part of the result, and of the axis that is summed over.
    struct Tile {
        Window window;
        uint64_t first_k, k;
    };

    void check_tiling() const;
    void check_transposition(bool is_b) const;
    void check_ready(bool is_batch) const;
    Tile tile_at(int64_t index) const;
    Tile whole_share() const { return {{0, 0, uint64_t(share_.m), uint64_t(share_.n)}, 0, uint64_t(share_.k)}; }
    bool is_left_out(const Window& tile) const;

    Matrix operand(bool is_b) const;
    Matrix result(const Place& place) const;
    Bytes load(const Matrix& matrix, bool is_b, const Window& window) const;
    Bytes load_by_kernel(bool is_b, const Window& window) const;
    void multiply(const Matrix& a, const Matrix& b, const Place& bias, const Tile& tile, bool accumulates);
    void store(const Matrix& to, const Window& window, uint8_t atomic) const;

    bool has_tiling_ = false;
    // The sizes of the matrices that the operands are cut from. A's rows have `whole_.k`, and C's `kc_` unless it is 0.
    Sizes whole_ = {}, share_ = {};
    int64_t kb_ = 0, kc_ = 0;
    Operand a_, b_;
    Place bias_;
    std::optional<Quantizers> quantizers_;

    int64_t next_tile_ = 0;
    // L0C: sums of four bytes, for this part of the result.
    Bytes sums_;
    Window summed_ = {};
    bool has_tile_ = false;
};

}  // namespace opgen::host::mm
