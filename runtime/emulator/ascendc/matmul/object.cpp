#include "object.h"

#include <algorithm>
#include <utility>

#include "../cube/unit.h"
#include "server.h"

namespace opgen::host::mm {

enum class Role {
    // It does its own products.
    kOwner,
    // A vector core that asks its cube core for them.
    kClient,
    // That cube core, on which the kernel's own calls do nothing.
    kServer,
    // With enableMixDualMaster both kinds of core make every call, and only meet at IterateAll.
    kCubeMaster,
    kVectorMaster
};

namespace {

Role role_of(const Form& form)
{
    if (!form.is_served) return Role::kOwner;
    const bool is_cube = core().kind == CoreKind::kCube;
    if (form.fixed.cfg.enableMixDualMaster) return is_cube ? Role::kCubeMaster : Role::kVectorMaster;
    return is_cube ? Role::kServer : Role::kClient;
}

Place place_of(const Tensor& tensor) { return tensor.is_local ? Place{tensor.local} : Place{tensor.global}; }

// A vector core's copy for its cube core. A device copies the whole tensor, but its unwritten end is no fault.
Staged copied_out(const Tensor& tensor)
{
    uint64_t bytes = tensor.bytes / kBlockBytes * kBlockBytes;
    const uint8_t* const data = tensor.local.locate("source", bytes, Access::kRead);
    const Staged staged = std::make_shared<Bytes>(data, data + bytes);
    // On a device a tensor in TSCM is in the cube core's L1 already.
    if (tensor.local.memory != Hardware::UB) return staged;
    pass_flag(PIPE_V, PIPE_MTE3);
    enter(core().call.name, core().call.site, PIPE_MTE3);
    while (bytes && data[bytes - 1] == kPoison) --bytes;
    touch(data, bytes, Access::kRead);
    return staged;
}

}  // namespace

struct Object::State : std::enable_shared_from_this<State> {
    explicit State(const Form& form) : engine(form), role(role_of(form)) {}

    const Form& form() const { return engine.form; }
    const MatmulConfig& config() const { return engine.form.fixed.cfg; }
    bool is_joint() const { return config().enableMixDualMaster || (form().a.is_shared && form().b.is_shared); }

    // Starts a call that a client's config may have left out of its cube core's code.
    void start(const char* call, Site site, bool is_enabled = true, const char* option = "") const
    {
        enter(call, site);
        if (role == Role::kClient && !is_enabled) fault("would do nothing, since its config turns off {}", option);
    }

    // Starts a call that only a client has. Returns whether this is one.
    bool start_as_client(const char* call, Site site) const
    {
        enter(call, site);
        if (role != Role::kClient && role != Role::kServer)
            fault("is only for a Matmul whose vector cores ask for products, and not with enableMixDualMaster");
        return role == Role::kClient;
    }

    // Starts a call that works on tiles or batches. Returns whether this core has a part in it.
    bool start_alone(const char* call, Site site, IterateMode mode, const char* mode_name) const
    {
        start(call, site, config().iterateMode & mode, mode_name);
        if (form().is_served && is_joint())
            fault("cannot be used with enableMixDualMaster, or when both operands are shared; IterateAll can");
        return role != Role::kServer;
    }

    // Starts a product. A cube core that serves a whole product calls End itself.
    void take_buffers(bool is_by_tiles) const
    {
        if (role == Role::kOwner ? core().kind != CoreKind::kCube : role != Role::kClient) return;
        CubeUnit& unit = cube_unit();
        if (const auto holder = unit.holder.lock(); unit.needs_end && holder && holder.get() != this)
            report(kUnbalanced, "starts while another Matmul has had no End since {}", {unit.held_since});
        unit.holder = weak_from_this(), unit.held_since = core().call;
        unit.needs_end = role == Role::kOwner || is_by_tiles;
    }

    // A client's settings go with its next request.
    void settle()
    {
        if (role != Role::kClient) engine.apply(std::exchange(pending, {}));
    }

    Place input(const MatrixForm& kind, const Tensor& tensor) const
    {
        if (tensor.is_local == (kind.position == TPosition::GM))
            fault("is given a {}Tensor, against the position in its MatmulType", tensor.is_local ? "Local" : "Global");
        return readable(tensor);
    }

    Place readable(const Tensor& tensor) const
    {
        return role == Role::kClient && tensor.is_local ? Place{copied_out(tensor)} : place_of(tensor);
    }

    Operand operand(const MatrixForm& kind, const Tensor& tensor, bool is_transposed) const
    {
        // CANN's reference forbids this too, and its client asserts it. But on a cube core such rows take the same way
        // whatever the type says, and its own examples count on that.
        const bool is_plain = role == Role::kOwner && kind.position == TPosition::GM && kind.format == CubeFormat::ND &&
                              bits_of(kind.dtype) == 16;
        if (is_transposed && !kind.may_transpose && !is_plain)
            fault("is asked to transpose, but its MatmulType has isTrans false");
        return {input(kind, tensor), is_transposed};
    }

    Place output(const Tensor& tensor) const
    {
        if (!tensor.is_local) return place_of(tensor);
        if (role != Role::kClient || tensor.local.memory != Hardware::UB)
            unsupported("a result in a LocalTensor, except a vector core's in the unified buffer");
        return {std::make_shared<Bytes>(tensor.bytes / kBlockBytes * kBlockBytes, kPoison)};
    }

    // As on a device, any request drops the settings that wait, and only a product reads them first.
    void run(Work work)
    {
        if (role == Role::kServer) return;
        if (role != Role::kClient) return work(engine);
        if (!client) fault("comes before REGIST_MATMUL_OBJ, or after the end of its scope");
        pending = {};
        if (!is_joint() || core().part == 0) client->post(index, std::move(work));
    }

    void run_product(Work work)
    {
        if (role != Role::kClient) return run(std::move(work));
        if (!pending.a && !pending.b) {
            fault(
                "needs a SetTensorA or SetTensorB after the last product, and after any SetOrgShape, SetHF32 or Init");
        }
        // A bias lasts for one product.
        pending.bias = pending.bias.value_or(Place());
        run([settings = pending, data = engine.user_data, work](Engine& engine) {
            engine.apply(settings), engine.user_data = data;
            work(engine);
        });
    }

    // Adds the answer to some work. `finish` waits for it.
    Work answered(Reply reply, Work work)
    {
        if (role == Role::kOwner || reply == Reply::kNone) return work;
        ++answers_due;
        return [work, line = line](Engine& engine) { work(engine), line.answer(); };
    }

    void finish(Reply reply)
    {
        if (role != Role::kClient && role != Role::kVectorMaster) return;
        is_sync = reply == Reply::kAwaited;
        if (is_sync) await();
    }

    void await()
    {
        if (answers_due == 0) fault("would wait for ever: no call has asked the cube core for another answer");
        --answers_due;
        line.await();
    }

    // Copies the first `bytes` of a result into the unified buffer. A device fills the whole tensor, with whatever
    // follows those.
    void copy_in(const Tensor& to, const Place& from, uint64_t bytes, bool is_for_vector_calls = true) const
    {
        enter(core().call.name, core().call.site, PIPE_MTE2);
        Rows rows{1, to.bytes / kBlockBytes * kBlockBytes, 0};
        uint64_t pitch = rows.bytes;
        if (form().c.format == CubeFormat::ND_ALIGN) {
            const uint64_t row_bytes = engine.result_bytes(engine.tiling.singleCoreN);
            rows = {uint64_t(engine.tiling.singleCoreM), row_bytes, row_bytes}, pitch = whole_blocks(row_bytes);
        }
        Bytes values(rows.span(), kPoison);
        from.read("result", {1, std::min(bytes, rows.span()), 0}, values.data(), 0);
        uint8_t* const data = to.local.reach("destination", rows.count * pitch, Access::kWrite);
        std::fill_n(data, rows.count * pitch, 0);
        for (uint64_t row = 0; row < rows.count; ++row)
            std::copy_n(&values[row * rows.pitch], rows.bytes, data + row * pitch);
        if (is_for_vector_calls) pass_flag(PIPE_MTE2, PIPE_V);
    }

    // Has the cube core write a result, and brings that in if it is for the unified buffer.
    template <typename Write>
    void produce(void (State::*send)(Work), const Tensor& to, Writing writing, Reply reply, Write write)
    {
        if (to.is_local && (writing.atomic || reply != Reply::kAwaited))
            fault("cannot be atomic or asynchronous when it writes a LocalTensor");
        const Place place = output(to);
        (this->*send)(answered(reply, [=](Engine& engine) { write(engine, place); }));
        finish(reply);
        if (to.is_local) copy_in(to, place, to.bytes / kBlockBytes * kBlockBytes);
    }

    Place kept_results() const
    {
        if (!workspace) fault("needs a SetWorkspace before it");
        return {*workspace};
    }

    // Waits for the next of the results that the cube core keeps in the workspace, and gives its index.
    int64_t next_kept()
    {
        if (is_sync) fault("has no results to fetch: it follows an asynchronous Iterate or IterateNBatch");
        await();
        return fetched++;
    }

    std::pair<void*, uint64_t> kept_at(uint64_t index, uint64_t elements) const
    {
        return {reinterpret_cast<uint8_t*>(workspace->address) + index * engine.result_bytes(elements), elements};
    }

    // A client's own only counts tiles.
    Engine engine;
    const Role role;
    Settings pending;
    uint32_t batch_of_a = 0, batch_of_b = 0;

    std::shared_ptr<Client> client;
    size_t index = 0;
    Line line;
    uint64_t answers_due = 0;
    bool is_sync = true;
    std::optional<GlobalView> workspace;
    int64_t iterated = 0, fetched = 0;
};

Object::Object(const Form& form) : state_(std::make_shared<State>(form)) {}

void Object::Init(const TCubeTiling* tiling, AscendC::TPipe*, Site site)
{
    State& state = *state_;
    state.start("Init", site, state.config().enableInit, "enableInit");
    const std::optional<TCubeTiling> copy = tiling ? std::optional(*tiling) : std::nullopt;
    if (state.role == Role::kClient) state.engine.init(tiling);
    state.run([copy](Engine& engine) { engine.init(copy ? &*copy : nullptr); });
}

void Object::SetOrgShape(int m, int n, int ka, int kb, int kc, Site site)
{
    State& state = *state_;
    state.start("SetOrgShape", site, state.config().enableSetOrgShape, "enableSetOrgShape");
    state.run([=](Engine& engine) { engine.set_whole({m, n, ka}, kb, kc); });
}

void Object::set_share(const char* call, Site site, int m, int n, int k)
{
    State& state = *state_;
    state.start(call, site, state.config().enableSetTail, "enableSetTail");
    Settings only;
    state.pending.share = only.share = {m, n, k};
    state.engine.apply(only), state.settle();
}

void Object::set_a(Site site, const Tensor& tensor, bool is_transposed)
{
    enter("SetTensorA", site);
    state_->pending.a = state_->operand(state_->form().a, tensor, is_transposed);
    state_->settle();
}

void Object::set_b(Site site, const Tensor& tensor, bool is_transposed)
{
    enter("SetTensorB", site);
    state_->pending.b = state_->operand(state_->form().b, tensor, is_transposed);
    state_->settle();
}

void Object::set_bias(Site site, const Tensor& tensor)
{
    enter("SetBias", site);
    if (!state_->config().enableSetBias) fault("would do nothing, since its config turns off enableSetBias");
    state_->pending.bias = state_->input(state_->form().bias, tensor);
    state_->settle();
}

void Object::DisableBias() { state_->pending.bias = Place(), state_->settle(); }

void Object::SetQuantScalar(uint64_t quantizer, Site site)
{
    state_->start("SetQuantScalar", site, state_->config().enableQuantVector, "enableQuantVector");
    state_->pending.quantizers = {quantizer, {}};
    state_->settle();
}

void Object::set_quantizers(Site site, const Tensor& quantizers)
{
    state_->start("SetQuantVector", site, state_->config().enableQuantVector, "enableQuantVector");
    state_->pending.quantizers = {0, state_->readable(quantizers)};
    state_->settle();
}

void Object::SetBatchNum(int32_t of_a, int32_t of_b) { state_->batch_of_a = of_a, state_->batch_of_b = of_b; }
void Object::set_workspace(const GlobalView& workspace) { state_->workspace = workspace, state_->fetched = 0; }
void Object::SetSelfDefineData(uint64_t data) { state_->engine.user_data = data; }

void Object::SetUserDefInfo(uint64_t tiling, Site site)
{
    state_->start("SetUserDefInfo", site, state_->config().enableSetDefineData, "enableSetDefineData");
    state_->run([=](Engine& engine) { engine.user_tiling = tiling; });
}

void Object::SetHF32(bool is_on, int32_t rounding, Site site)
{
    enter("SetHF32", site);
    state_->run([=](Engine&) {
        cube_registers().rounds_to_hf32 = is_on, cube_registers().hf32_ties_go_to_zero = rounding == 1;
    });
}

void Object::End(Site site)
{
    enter("End", site);
    if (cube_unit().holder.lock() == state_) cube_unit().needs_end = false;
    if (state_->client && state_->is_sync) state_->run([](Engine&) {});
}

bool Object::iterate(Site site, bool is_sync, bool accumulates, const Tensor* sums)
{
    State& state = *state_;
    if (!state.start_alone("Iterate", site, ITERATE_MODE_NORMAL, "ITERATE_MODE_NORMAL")) return false;
    if (bool(sums) != (state.form().c.position == TPosition::CO1) || (sums && state.role != Role::kOwner))
        fault("takes a LocalTensor if its result is at CO1, and only then; that needs ASCENDC_CUBE_ONLY or MatmulImpl");
    state.take_buffers(is_sync);
    if (state.role == Role::kOwner) return state.engine.next(accumulates, sums ? place_of(*sums) : Place());

    const bool is_first = state.pending.a || state.pending.b;
    if (is_first) state.iterated = state.fetched = 0;
    if (state.iterated++ >= state.engine.tiles()) return false;
    state.is_sync = is_sync;
    if (is_sync) {
        const Work work = [=](Engine& engine) { engine.next(accumulates); };
        is_first ? state.run_product(work) : state.run(work);
    } else if (state.iterated == 1) {
        state.answers_due += state.engine.tiles();
        state.run_product([=, kept = state.kept_results(), line = state.line](Engine& engine) {
            for (uint64_t at = 0; engine.next(accumulates); at += engine.tile_room())
                engine.take(kept.after(at), {0, true}), line.answer();
        });
    }
    return true;
}

void Object::take_tile(Site site, const Tensor& to, Writing writing, Reply reply)
{
    State& state = *state_;
    if (!state.start_alone("GetTensorC", site, ITERATE_MODE_NORMAL, "ITERATE_MODE_NORMAL")) return;
    // The kernel takes a tile from its own L0C with Fixpipe.
    if (state.form().c.position == TPosition::CO1) return;
    if (!state.is_sync && to.is_local) return fetch_tile("GetTensorC", site, to, true);
    if (!state.is_sync) fault("cannot write a GlobalTensor after Iterate<false>, whose tiles are in the workspace");
    if (const auto holder = cube_unit().holder.lock(); holder && holder != state_)
        report(kUseAfterFree, "takes a tile that another Matmul's {} has written over", {cube_unit().held_since});
    state.produce(
        &State::run, to, writing, reply, [=](Engine& engine, const Place& place) { engine.take(place, writing); });
    state.is_sync = true;
}

void Object::fetch_tile(const char* call, Site site, const Tensor& to, bool is_for_vector_calls)
{
    State& state = *state_;
    if (!state.start_as_client(call, site)) return;
    const int64_t index = state.next_kept();
    const Place tile = state.kept_results().after(index * state.engine.tile_room());
    state.copy_in(to, tile, state.engine.tile_bytes(index), is_for_vector_calls);
}

std::pair<void*, uint64_t> Object::next_tile(Site site)
{
    State& state = *state_;
    if (!state.start_as_client("GetTensorC", site)) return {};
    return state.kept_at(state.next_kept(), uint64_t(state.engine.tiling.baseM) * state.engine.tiling.baseN);
}

void Object::WaitGetTensorC(Site site)
{
    if (state_->start_as_client("WaitGetTensorC", site)) pass_flag(PIPE_MTE2, PIPE_V);
}

void Object::iterate_all(Site site, const Tensor& to, Writing writing, Reply reply, bool is_fake)
{
    State& state = *state_;
    state.start(
        "IterateAll", site, state.config().iterateMode & (ITERATE_MODE_ALL | ITERATE_MODE_NORMAL), "ITERATE_MODE_ALL");
    if (state.role == Role::kServer) return;
    state.take_buffers(false);
    // Only a server heeds these.
    if (state.role != Role::kClient) writing.is_sequential = is_fake = false;
    if (is_fake) {
        if (!state.form().a.is_shared && !state.form().b.is_shared) fault("has fakeMsg, but neither operand is shared");
        return state.run(state.answered(Reply::kLater, [](Engine&) {})), state.finish(reply);
    }
    const bool meets = state.role != Role::kOwner && state.is_joint();
    if (meets && to.is_local)
        fault("cannot write a LocalTensor with enableMixDualMaster, or when both operands are shared");
    if (meets && state.role != Role::kCubeMaster) say_ready();
    if (state.role == Role::kVectorMaster) return state.answers_due += reply != Reply::kNone, state.finish(reply);
    state.produce(&State::run_product, to, writing, reply, [=](Engine& engine, const Place& place) {
        if (meets) await_ready();
        engine.all(place, writing);
    });
}

void Object::await(const char* call, Site site)
{
    enter(call, site);
    if (state_->role == Role::kOwner) fault("is not for a Matmul that does its own products");
    if (state_->role == Role::kClient || state_->role == Role::kVectorMaster) state_->await();
}

void Object::iterate_batch(Site site, const Tensor& to, Batch batch, Writing writing, Reply reply)
{
    State& state = *state_;
    if (!state.start_alone("IterateBatch", site, ITERATE_MODE_BATCH, "ITERATE_MODE_BATCH")) return;
    state.take_buffers(false);
    if (state.role == Role::kOwner) {
        batch.of_a = state.batch_of_a ? state.batch_of_a : state.engine.tiling.ALayoutInfoB;
        batch.of_b = state.batch_of_b ? state.batch_of_b : state.engine.tiling.BLayoutInfoB;
    }
    const bool has_padded_rows = state.form().c.format == CubeFormat::ND_ALIGN ||
                                 state.engine.result_bytes(state.engine.tiling.singleCoreN) % kBlockBytes;
    if (to.is_local && has_padded_rows) unsupported("a batch in a LocalTensor whose rows are padded");
    state.produce(&State::run_product, to, writing, reply, [=](Engine& engine, const Place& place) {
        engine.batch(place, batch, writing);
    });
}

void Object::iterate_batches(Site site, uint32_t loops, Batch batch, Writing writing, Reply reply)
{
    State& state = *state_;
    if (!state.start_as_client("IterateNBatch", site)) return;
    state.start_alone("IterateNBatch", site, ITERATE_MODE_N_BATCH, "ITERATE_MODE_N_BATCH");
    if (!state.config().isNBatch) fault("would do nothing, since its config turns off isNBatch");
    state.take_buffers(false);
    const bool answers_each = reply == Reply::kNone;
    state.fetched = 0, state.answers_due += answers_each * loops;
    state.run_product(state.answered(reply, [=, kept = state.kept_results(), line = state.line](Engine& engine) {
        for (uint32_t loop = 0; loop < loops; ++loop) {
            engine.batch(kept, batch, writing, loop);
            if (answers_each) line.answer();
        }
    }));
    state.finish(reply);
}

std::pair<void*, uint64_t> Object::next_batch(const char* call, Site site, uint32_t count)
{
    State& state = *state_;
    if (!state.start_as_client(call, site)) return {};
    const TCubeTiling& tiling = state.engine.tiling;
    return state.kept_at(state.next_kept(), uint64_t(count) * tiling.singleCoreM * tiling.singleCoreN);
}

void Registration::start(Site site, const void* workspace)
{
    enter("REGIST_MATMUL_OBJ", site);
    const Role role = entries_[0].object->state_->role;
    if (role == Role::kClient || role == Role::kServer) {
        if (!core().team.cubes) fault("needs a cube core, and the kernel's type gives it none");
        if (!core().team.vectors) unsupported("a Matmul without ASCENDC_CUBE_ONLY in a kernel that is not mixed");
        if (!workspace)
            fault("has no system workspace, which its cores talk through; ask for GetLibApiWorkSpaceSize()");
        if (entries_.size() > kMostMatmuls) fault("is given {} objects; the most is {}", entries_.size(), kMostMatmuls);
    }
    const std::shared_ptr<Client> client = role == Role::kClient ? std::make_shared<Client>() : nullptr;
    std::vector<Engine> engines;
    for (const auto& [object, tiling] : entries_) {
        Object::State& state = *object->state_;
        if (state.role != role) fault("is given objects that differ in enableMixDualMaster, or in their class");
        state.engine.init(tiling);
        state.pending = {}, state.client = client, state.index = engines.size();
        state.line = {state.is_joint() ? 0 : core().part, state.index};
        if (client) core().answers_due[state.index] = &state.answers_due;
        engines.push_back(state.engine);
    }
    if ((has_served_ = role == Role::kServer)) serve(engines);
}

Registration::~Registration()
{
    for (const Entry& entry : entries_) entry.object->state_->client = nullptr;
    std::fill_n(core().answers_due, kMostMatmuls, nullptr);
}

}  // namespace opgen::host::mm
