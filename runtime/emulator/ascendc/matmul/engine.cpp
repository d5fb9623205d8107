#include "engine.h"

#include <cstring>
#include <utility>

#include "../cube/unit.h"

namespace opgen::host::mm {
namespace {

constexpr uint64_t kSumBytes = 4;

constexpr int64_t parts(int64_t whole, int64_t part) { return (whole + part - 1) / part; }
constexpr uint64_t rounded_up(uint64_t size, uint64_t unit) { return parts(size, unit) * unit; }
uint64_t block_elements(const MatrixForm& form) { return kBlockBytes * 8 / bits_of(form.dtype); }

bool is_in_l1(const MatrixForm& form) { return memory_at(form.position) == Hardware::L1; }

bool is_interleaved(const MatrixForm& form)
{
    return form.layout == LayoutMode::BSNGD || form.layout == LayoutMode::SBNGD;
}

// Goes on with the call under way on another pipe.
void go_to(pipe_t pipe) { enter(core().call.name, core().call.site, pipe); }

// A cube core's instructions do nothing on a vector core.
bool is_idle() { return core().kind != CoreKind::kCube; }

// The axes of a batch: B, S, N, G and D.
struct Axes {
    int64_t batches, rows, heads, groups, columns;

    // The elements from one row of a matrix to the next, where matrices take turns by rows.
    uint64_t pitch(const MatrixForm& form) const
    {
        return (form.layout == LayoutMode::SBNGD ? batches : 1) * heads * groups * width(form);
    }

    // The element at which a matrix starts.
    uint64_t start(const MatrixForm& form, uint64_t index) const
    {
        const uint64_t together = form.layout == LayoutMode::BSNGD ? heads * groups : 1;
        if (form.layout == LayoutMode::SBNGD) return index * width(form);
        return (index / together * together * rows + index % together) * width(form);
    }

    uint64_t width(const MatrixForm& form) const
    {
        return form.format == CubeFormat::ND_ALIGN ? rounded_up(columns, block_elements(form)) : columns;
    }
};

std::vector<float> widened(Element element, const Bytes& values)
{
    std::vector<float> wide(values.size() * 8 / bits_of(element));
    widen(element, values.data(), wide.data(), wide.size());
    return wide;
}

QuantMode_t mode_for(Element sum, Element result, const std::optional<Quantizers>& quantizers)
{
    if (sum == result) return NoQuant;
    if (sum == Element::kFloat && bits_of(result) == 16) return result == Element::kHalf ? F322F16 : F322BF16;
    if (bits_of(result) != 8 && result != Element::kHalf)
        fault("cannot give a result of this dtype from such operands");
    if (!quantizers) fault("needs a SetQuantScalar or SetQuantVector for a result of this dtype");
    const bool is_by_column = bool(quantizers->columns);
    if (sum == Element::kFloat) return is_by_column ? VQF322B8_PRE : QF322B8_PRE;
    return result == Element::kHalf ? (is_by_column ? VDEQF16 : DEQF16) : (is_by_column ? VREQ8 : REQ8);
}

void check_modelled(const Form& form)
{
    const auto is_among = [](CubeFormat format, CubeFormat third) {
        return format == CubeFormat::ND || format == CubeFormat::NZ || format == third;
    };
    const MatmulConfig& config = form.fixed.cfg;
    if (!is_among(form.a.format, CubeFormat::VECTOR) || !is_among(form.b.format, CubeFormat::ND) ||
        !is_among(form.c.format, CubeFormat::ND_ALIGN))
        unsupported("this CubeFormat");
    if (form.a.dtype != form.b.dtype || sum_of(form.a.dtype) == Element::kOther)
        fault("cannot multiply operands of these dtypes");
    if (form.has_copy_out) unsupported("a DataCopyOut of the kernel's own");
    if (config.intraBlockPartSum) unsupported("intraBlockPartSum");
    if (config.enableRelu) unsupported("enableRelu");
    if (config.bmmOutMode != SINGLE_BATCH) unsupported("this bmmOutMode");
}

}  // namespace

void Engine::init(const TCubeTiling* given)
{
    has_tiling_ = given || form.fixed.singleCoreM != -1;
    if (!has_tiling_) return;
    tiling = given ? *given : TCubeTiling();
#define OPGEN_FIELD(name) tiling.name = form.fixed.name == -1 ? tiling.name : form.fixed.name;
    OPGEN_CUBE_TILING_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
    if (form.fixed.cfg.iterateOrder != IterateOrder::UNDEF) tiling.iterateOrder = int(form.fixed.cfg.iterateOrder);
    whole_ = {tiling.M, tiling.N, tiling.Ka}, kb_ = tiling.Kb, kc_ = tiling.N;
    share_ = {tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK};
}

void Engine::set_whole(Sizes sizes, int64_t kb, int64_t kc) { whole_ = sizes, kb_ = kb, kc_ = kc; }

void Engine::apply(const Settings& settings)
{
    a_ = settings.a.value_or(a_), b_ = settings.b.value_or(b_), bias_ = settings.bias.value_or(bias_);
    if (settings.a || settings.b || (settings.bias && bias_)) next_tile_ = 0;
    if (settings.quantizers) quantizers_ = settings.quantizers;
    if (const auto& share = settings.share) {
        const auto kept = [](int64_t given, int64_t old) { return given == -1 ? old : given; };
        share_ = {kept(share->m, share_.m), kept(share->n, share_.n), kept(share->k, share_.k)};
    }
}

// A kernel may keep a tiling of zeros for a product that it skips, so this waits for the first product.
void Engine::check_tiling() const
{
    if (!has_tiling_) fault("comes before the Matmul has a tiling, from REGIST_MATMUL_OBJ or Init");
    const TCubeTiling& t = tiling;
    const int64_t m = t.baseM, n = t.baseN, k = t.baseK, bits = bits_of(form.a.dtype);
    if (m <= 0 || n <= 0 || k <= 0 || m % kSide || n % kSide || k * bits % (kBlockBytes * 8))
        fault("has a tiling whose baseM, baseN and baseK are {}, {} and {}, which are not whole fractals", m, n, k);
    if (std::min({t.stepM, t.stepN}) <= 0) fault("has a tiling whose stepM and stepN are {} and {}", t.stepM, t.stepN);
    const auto check_room = [](const char* what, int64_t bytes, Hardware which) {
        const LocalMemory& memory = core().memory(which);
        if (bytes > memory.bytes)
            fault("has a tiling whose {} {} bytes of {}, which has {}", what, bytes, memory.name, memory.bytes);
    };
    if (is_idle()) return;
    const int64_t of_a = m * k * bits / 8, of_b = n * k * bits / 8;
    check_room("baseM and baseK need", of_a, Hardware::L0A);
    check_room("baseN and baseK need", of_b, Hardware::L0B);
    check_room("baseM and baseN need", m * n * kSumBytes, Hardware::L0C);
    check_room(
        "depthA1 and depthB1 need", !is_in_l1(form.a) * t.depthA1 * of_a + !is_in_l1(form.b) * t.depthB1 * of_b,
        Hardware::L1);
}

// CANN's reference has the tiling, the MatmulType and the call agree. Each sizes a tile in L1 by its own isTrans, so
// this faults where the three could get different sizes.
void Engine::check_transposition(bool is_b) const
{
    const MatrixForm& kind = is_b ? form.b : form.a;
    const uint32_t bits = bits_of(kind.dtype);
    if (bits == 16 || is_in_l1(kind)) return;
    const bool is_typed_wide = kind.may_transpose != is_b, is_wide = (is_b ? b_ : a_).is_transposed != is_b;
    const char* const name = is_b ? "B" : "A";
    const int32_t mark = is_b ? AscendC::tiling::kMayBeNarrowForB : AscendC::tiling::kMayBeNarrowForA;
    if ((tiling.mxTypePara & mark) && (is_typed_wide || is_wide))
        fault("has another isTrans for {} than its tiling's Set{}Type, which only a dtype of 16 bits may", name, name);
    const int64_t side = bits == 32 ? tiling.baseK : is_b ? tiling.baseN : tiling.baseM;
    if (is_wide && !is_typed_wide && side % std::max<int64_t>(block_elements(kind), kSide))
        fault("has another isTrans in SetTensor{} than in its MatmulType, whose tile in L1 is then too small", name);
}

void Engine::check_ready(bool is_batch) const
{
    check_modelled(form);
    check_tiling();
    const MatmulConfig& config = form.fixed.cfg;
    const auto [m, n, k] = share_;
    if (!is_batch && form.a.layout != LayoutMode::NONE) fault("is for one product, but its operands have a LayoutMode");
    if (!a_.place || !b_.place) fault("comes before SetTensor{}", a_.place ? "B" : "A");
    check_transposition(false), check_transposition(true);
    if (m <= 0 || n <= 0 || k <= 0) fault("has a shape of {} by {} by {}, and a device needs each above 0", m, n, k);
    if (bias_ && !tiling.isBias) fault("has a bias, but its tiling was made without EnableBias");
    if (bias_ && config.isPartialOutput) unsupported("both a bias and isPartialOutput");
    if (config.doBasicBlock && ((form.a.format != CubeFormat::VECTOR && m % tiling.baseM) || n % tiling.baseN))
        fault(
            "has a shape of {} by {}, but its config is for whole tiles of {} by {}", m, n, tiling.baseM, tiling.baseN);
    // A device compiles the loop over an axis away if the config promises one tile.
    const auto check_fixed = [&](const char* axis, int64_t size, int64_t fixed, int64_t tile) {
        if (fixed && (config.enableSetTail ? fixed <= tile && size > tile : size != fixed))
            fault("has a singleCore{} of {}, but its config fixes that at {}", axis, size, fixed);
    };
    check_fixed("M", m, config.singleCoreM, config.basicM);
    check_fixed("N", n, config.singleCoreN, config.basicN);
    check_fixed("K", k, config.singleCoreK, config.basicK);
}

int64_t Engine::tiles() const
{
    check_tiling();
    const int64_t along_k = form.fixed.cfg.isPartialOutput ? parts(share_.k, tiling.baseK) : 1;
    return parts(share_.m, tiling.baseM) * parts(share_.n, tiling.baseN) * along_k;
}

// Going along M first, a device takes the columns of tiles in bands of stepN, and each band by rows. Going along N
// first, rows and columns change places.
Engine::Tile Engine::tile_at(int64_t index) const
{
    const int64_t k = form.fixed.cfg.isPartialOutput ? tiling.baseK : share_.k;
    const int64_t first_k = index % parts(share_.k, k) * k;
    index /= parts(share_.k, k);

    int64_t lines = parts(share_.m, tiling.baseM), across = parts(share_.n, tiling.baseN), step = tiling.stepN;
    if (tiling.iterateOrder) std::swap(lines, across), step = tiling.stepM;
    const int64_t band = index / (lines * step) * step, width = std::min(step, across - band);
    int64_t row = (index - band * lines) / width, column = band + (index - band * lines) % width;
    if (tiling.iterateOrder) std::swap(row, column);

    row *= tiling.baseM, column *= tiling.baseN;
    const auto within = [](int64_t size, int64_t rest) { return uint64_t(std::min(size, rest)); };
    return {
        {uint64_t(row), uint64_t(column), within(tiling.baseM, share_.m - row),
         within(tiling.baseN, share_.n - column)},
        uint64_t(first_k),
        within(k, share_.k - first_k)};
}

bool Engine::is_left_out(const Window& tile) const
{
    return form.left_out * (int64_t(tile.column / tiling.baseN) - int64_t(tile.row / tiling.baseM)) > 0;
}

uint64_t Engine::tile_bytes(int64_t index) const
{
    const Window tile = tile_at(index).window;
    const uint64_t unit = form.c.format == CubeFormat::NZ ? kSide : 1;
    return result_bytes(rounded_up(tile.rows, unit) * rounded_up(tile.columns, unit));
}

// Only an operand in global memory is a part of something larger.
Matrix Engine::operand(bool is_b) const
{
    const MatrixForm& kind = is_b ? form.b : form.a;
    const Operand& given = is_b ? b_ : a_;
    const bool is_part = kind.position == TPosition::GM && kind.layout == LayoutMode::NONE;
    const Sizes sizes = is_part ? Sizes{whole_.m, whole_.n, is_b ? kb_ : whole_.k} : share_;
    const bool has_rows_of_k = is_b == given.is_transposed;
    const uint64_t other = is_b ? sizes.n : sizes.m;
    const uint64_t rows = has_rows_of_k ? other : sizes.k, columns = has_rows_of_k ? sizes.k : other;

    const char* const role = is_b ? "right operand" : "left operand";
    const uint32_t bits = bits_of(kind.dtype);
    if (kind.format == CubeFormat::VECTOR && share_.m != 1) fault("has {} rows in a CubeFormat::VECTOR", share_.m);
    if (is_in_l1(kind) && bits < 16 && !has_rows_of_k) unsupported("integers in L1 whose rows are along K");
    if (kind.format != CubeFormat::NZ && (!is_in_l1(kind) || kind.format == CubeFormat::VECTOR))
        return {role, given.place, bits, 0, columns};
    return {role, given.place, bits, block_elements(kind), rounded_up(rows, kSide)};
}

Matrix Engine::result(const Place& place) const
{
    const uint32_t bits = bits_of(form.c.dtype);
    if (form.c.format == CubeFormat::NZ) {
        if (form.fixed.cfg.isEnableChannelSplit) return {"result", place, bits, kSide / 2, rounded_up(whole_.m, kSide)};
        return {"result", place, bits, std::max<uint64_t>(kSide, block_elements(form.c)), uint64_t(whole_.m)};
    }
    const uint64_t unit = form.c.format == CubeFormat::ND_ALIGN ? block_elements(form.c) : 1;
    return {"result", place, bits, 0, rounded_up(kc_ ? kc_ : whole_.n, unit)};
}

// `window` is as the product sees it, and the result as the operand is stored.
Bytes Engine::load(const Matrix& matrix, bool is_b, const Window& window) const
{
    if ((is_b ? form.b : form.a).copy_in) return load_by_kernel(is_b, window);
    const Window stored = (is_b ? b_ : a_).is_transposed ? window.transposed() : window;
    if (!matrix.strip && stored.rows > 1 && matrix.pitch * std::min(matrix.bits, 8u) / 8 > UINT16_MAX &&
        !form.fixed.cfg.intrinsicsCheck)
        fault(
            "has rows of {} elements in its {}; over 65535, its config needs intrinsicsCheck", matrix.pitch,
            matrix.role);
    go_to(matrix.place.is_local() ? PIPE_MTE1 : PIPE_MTE2);
    return matrix.read(stored);
}

// The kernel's function puts each tile in L1, in NZ. The host lends it the end of L1 for that.
Bytes Engine::load_by_kernel(bool is_b, const Window& window) const
{
    const MatrixForm& kind = is_b ? form.b : form.a;
    const Operand& given = is_b ? b_ : a_;
    const uint32_t bits = bits_of(kind.dtype), room = core().memory(Hardware::L0A).bytes;
    if (bits < 16) unsupported("a copy of the kernel's own for integers");
    const LocalView l1{core().memory(Hardware::L1).bytes - room,     room, 0, LocalView::kNoSlot, 0, Hardware::L1,
                       uint8_t(is_b ? TPosition::B1 : TPosition::A1)};
    const auto* const source =
        reinterpret_cast<const void*>(std::get<GlobalView>(given.place.memory).address + given.place.offset);

    const auto stored = [&](const Window& part) { return given.is_transposed ? part.transposed() : part; };
    const Staged values = std::make_shared<Bytes>(window.rows * window.columns * bits / 8);
    const Matrix gathered{"operand", {values}, bits, 0, stored(window).columns};
    const uint64_t height = is_b ? tiling.baseK : tiling.baseM, width = is_b ? tiling.baseN : tiling.baseK;
    const Call call = core().call;
    for (uint64_t row = 0; row < window.rows; row += height) {
        for (uint64_t column = 0; column < window.columns; column += width) {
            const Window tile{
                row, column, std::min(height, window.rows - row), std::min(width, window.columns - column)};
            order(PIPE_MTE1, PIPE_MTE2);
            kind.copy_in(
                l1, source, (window.row + row) / height, (window.column + column) / width, tile.rows, tile.columns,
                user_tiling, user_data);
            order(PIPE_MTE2, PIPE_MTE1);
            enter(call.name, call.site, PIPE_MTE1);
            const Window part = stored(tile);
            const Matrix copied{"operand", {l1}, bits, block_elements(kind), rounded_up(part.rows, kSide)};
            gathered.write(part, copied.read({0, 0, part.rows, part.columns}).data());
        }
    }
    return std::move(*values);
}

void Engine::multiply(const Matrix& a, const Matrix& b, const Place& bias, const Tile& tile, bool accumulates)
{
    const auto [row, column, m, n] = tile.window;
    if (accumulates && (summed_.rows != m || summed_.columns != n))
        fault("is to add a tile of {} by {} to the last, which was {} by {}", m, n, summed_.rows, summed_.columns);
    summed_ = tile.window;
    if (is_idle()) return;
    const std::vector<float> left = widened(form.a.dtype, load(a, false, {row, tile.first_k, m, tile.k}));
    const std::vector<float> right = widened(form.b.dtype, load(b, true, {tile.first_k, column, tile.k, n}));
    const Element sum = sum_of(form.a.dtype);
    sums_.resize(m * n * kSumBytes);
    if (bias && !accumulates) {
        const bool is_half = form.bias.dtype == Element::kHalf && sum == Element::kFloat;
        if (form.bias.dtype != sum && !is_half) fault("cannot add a bias of this dtype to a product of such operands");
        go_to(bias.is_local() ? PIPE_MTE1 : PIPE_MTE2);
        const Bytes values = Matrix{"bias", bias, bits_of(form.bias.dtype), 0, n}.read({0, column, 1, n});
        const std::vector<float> wide = is_half ? widened(Element::kHalf, values) : std::vector<float>();
        const void* const start = is_half ? static_cast<const void*>(wide.data()) : values.data();
        for (uint64_t at = 0; at < m; ++at) std::memcpy(&sums_[at * n * kSumBytes], start, n * kSumBytes);
    }
    order(PIPE_MTE2, PIPE_MTE1), order(PIPE_MTE1, PIPE_M);
    go_to(PIPE_M);
    const Factor first{left.data(), uint32_t(a_.is_transposed ? m : tile.k), a_.is_transposed};
    const Factor second{right.data(), uint32_t(b_.is_transposed ? tile.k : n), b_.is_transposed};
    const bool adds = accumulates || bias;
    if (sum == Element::kFloat)
        return host::multiply(m, n, tile.k, first, second, reinterpret_cast<float*>(sums_.data()), adds);
    host::multiply(m, n, tile.k, first, second, reinterpret_cast<int32_t*>(sums_.data()), adds);
}

// Writes the sums at `window`. A device fills out the last fractal of NZ, or block of ND_ALIGN, with zeros.
void Engine::store(const Matrix& to, const Window& window, uint8_t atomic) const
{
    if (is_idle()) return;
    if (atomic > 3) fault("is given an enAtomic of {}; the most is 3", atomic);
    const uint64_t n = window.columns;
    std::vector<uint64_t> quantizers(quantizers_ ? n : 0, quantizers_ ? quantizers_->all : 0);
    if (quantizers_ && quantizers_->columns) {
        go_to(quantizers_->columns.is_local() ? PIPE_FIX : PIPE_MTE2);
        const Bytes values = Matrix{"quantizers", quantizers_->columns, 64, 0, n}.read({0, summed_.column, 1, n});
        std::memcpy(quantizers.data(), values.data(), values.size());
        order(PIPE_MTE2, PIPE_FIX);
    }
    const Element sum = sum_of(form.a.dtype);
    const Conversion conversion{sum, form.c.dtype, mode_for(sum, form.c.dtype, quantizers_), false, quantizers.data()};
    if (atomic) form.set_atomic(Fold(atomic - 1));
    order(PIPE_M, PIPE_FIX), barrier(PIPE_FIX);
    go_to(PIPE_FIX);

    Window padded = window;
    if (to.strip) padded.columns = rounded_up(n, std::min<uint64_t>(to.strip, kSide));
    if (form.c.format == CubeFormat::ND_ALIGN)
        padded.columns = std::min(rounded_up(n, block_elements(form.c)), std::max(n, to.pitch));
    Bytes values(result_bytes(padded.rows * padded.columns));
    for (uint64_t row = 0; row < window.rows; ++row)
        convert_sums(conversion, &sums_[row * n * kSumBytes], &values[result_bytes(row * padded.columns)], n);
    to.write(padded, values.data());
    if (atomic) registers().atomic = nullptr;
}

bool Engine::next(bool accumulates, const Place& sums)
{
    check_ready(false);
    if (form.fixed.cfg.scheduleType == ScheduleType::OUTER_PRODUCT) unsupported("ScheduleType::OUTER_PRODUCT");
    if (next_tile_ >= tiles()) return false;
    const Tile tile = tile_at(next_tile_++);
    has_tile_ = true;
    if (is_left_out(tile.window)) return summed_ = tile.window, true;

    const Window at_start{0, 0, tile.window.rows, tile.window.columns};
    const Matrix in_l0c{"result", sums, kSumBytes * 8, kSide, rounded_up(at_start.rows, kSide)};
    const bool is_kernels = sums && !is_idle();
    if (is_kernels) barrier(PIPE_M), go_to(PIPE_M);
    if (is_kernels && accumulates) sums_ = in_l0c.read(at_start), summed_ = at_start;
    multiply(operand(false), operand(true), bias_, tile, accumulates);
    if (is_kernels) barrier(PIPE_M), go_to(PIPE_M), in_l0c.write(at_start, sums_.data());
    return true;
}

void Engine::take(const Place& to, Writing writing)
{
    if (!std::exchange(has_tile_, false))
        fault("would wait for ever: no Iterate has made a tile since the last was taken");
    if (is_left_out(summed_)) return;
    Matrix matrix = result(to);
    if (!writing.is_sequential) return store(matrix, summed_, writing.atomic);
    matrix.pitch = matrix.strip ? rounded_up(summed_.rows, kSide) : summed_.columns;
    store(matrix, {0, 0, summed_.rows, summed_.columns}, writing.atomic);
}

void Engine::all(const Place& to, Writing writing)
{
    check_ready(false);
    if (form.fixed.cfg.isPartialOutput) fault("cannot be used with isPartialOutput");
    if (next_tile_ >= tiles()) fault("has no tiles left: SetTensorA or SetTensorB starts the next product");
    if (next_tile_ > 0 || writing.is_sequential || form.left_out) {
        for (uint64_t at = 0; next(false); at += writing.is_sequential * tile_room()) take(to.after(at), writing);
        return;
    }
    // One product for the whole share gives the same values, and reads each operand once.
    multiply(operand(false), operand(true), bias_, whole_share(), false);
    store(result(to), summed_, writing.atomic);
    next_tile_ = tiles();
}

void Engine::batch(const Place& to, Batch batch, Writing writing, uint32_t loop)
{
    check_ready(true);
    const TCubeTiling& t = tiling;
    const Axes of_a{t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD};
    const Axes of_b{t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD};
    const Axes of_c{t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2};
    const uint64_t count = std::max(batch.of_a, batch.of_b);
    if (form.a.layout == LayoutMode::NONE || form.a.layout != form.b.layout || form.c.layout == LayoutMode::NONE)
        fault("needs a LayoutMode for the result, and the same one for both operands");
    if (!batch.of_a || !batch.of_b || count % batch.of_a || count % batch.of_b)
        fault("is given batches of {} and {}, and neither is a multiple of the other", batch.of_a, batch.of_b);
    if (form.a.layout != LayoutMode::NORMAL) {
        if (of_c.heads * of_c.groups <= 0) fault("has a tiling that was made without SetALayout and its like");
        if (of_a.batches != of_b.batches || of_a.heads != of_b.heads) unsupported("a broadcast along B or N");
        if (of_c.batches != of_a.batches || of_c.heads != of_a.heads ||
            of_c.groups != std::max(of_a.groups, of_b.groups))
            unsupported("a sum along B, N or G");
        if (form.a.layout == LayoutMode::BSNGD && count > uint64_t(of_c.heads * of_c.groups))
            unsupported("more matrices of BSNGD than N times G");
    }
    if (form.a.position != TPosition::GM || form.b.position != TPosition::GM) unsupported("local operands");
    if (form.c.format == CubeFormat::NZ || (form.c.format == CubeFormat::ND_ALIGN && !is_interleaved(form.c)))
        unsupported("this CubeFormat for the result");
    if (batch.accumulates || quantizers_ || (writing.is_sequential && tiles() > 1))
        unsupported("enPartialSum, quantizing, or enSequentialWrite of several tiles");

    const auto nth = [&](bool is_b, const Axes& axes, uint64_t size, uint64_t stride, uint64_t index) {
        const MatrixForm& kind = is_b ? form.b : form.a;
        Matrix matrix = operand(is_b);
        const uint64_t elements = (is_b ? share_.n : share_.m) * share_.k;
        if (matrix.strip) {
            const bool has_rows_of_k = is_b == (is_b ? b_ : a_).is_transposed;
            stride = matrix.pitch * rounded_up(has_rows_of_k ? share_.k : elements / share_.k, matrix.strip);
        } else if (!stride) {
            stride = is_interleaved(kind) ? matrix.pitch : elements;
        }
        if (is_interleaved(kind)) matrix.pitch = axes.pitch(kind);
        const uint64_t first = (loop ? axes.start(kind, loop * size) : 0) + index / (count / size) * stride;
        matrix.place = matrix.place.after(first * matrix.bits / 8);
        return matrix;
    };
    const uint64_t width = Axes{0, 0, 0, 0, t.singleCoreN}.width(form.c);
    const Place start = to.after(loop ? result_bytes(of_c.start(form.c, loop * count)) : 0);
    for (uint64_t index = 0; index < count; ++index) {
        const uint64_t bias = loop * count * of_c.columns + form.fixed.cfg.isBiasBatch * index * share_.n;
        multiply(
            nth(false, of_a, batch.of_a, batch.stride_a, index), nth(true, of_b, batch.of_b, batch.stride_b, index),
            bias_.after(bias * bits_of(form.bias.dtype) / 8), whole_share(), false);
        Matrix c = result(start.after(result_bytes(index * width * (is_interleaved(form.c) ? 1 : t.singleCoreM))));
        c.pitch = is_interleaved(form.c) ? of_c.pitch(form.c) : writing.is_sequential ? share_.n : c.pitch;
        store(c, summed_, writing.atomic);
    }
}

}  // namespace opgen::host::mm
