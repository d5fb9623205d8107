// A Matmul without its template arguments, so that a kernel compiles little of it.
#pragma once

#include <memory>

#include "../cube/product.h"
#include "../machine/memory.h"
#include "config.h"

namespace opgen::host::mm {

// A kernel's own copy of a tile into L1: the tile's row and column, and its height and width.
using CopyIn = void (*)(const LocalView& l1, const void* from, int, int, int, int, uint64_t tiling, uint64_t data);

// One MatmulType.
struct MatrixForm {
    TPosition position;
    CubeFormat format;
    Element dtype;
    LayoutMode layout;
    bool may_transpose, is_shared;
    CopyIn copy_in;
};

struct Form {
    MatrixForm a, b, c, bias;
    MatmulApiStaticTiling fixed;
    // The sign of column - row in the tiles that are left out, or zero.
    int left_out;
    bool has_copy_out;
    // SetAtomicAdd or one of its kin, for the dtype of the result.
    void (*set_atomic)(Fold);
    // Whether vector cores make the calls, and their cube core does the work for them.
    bool is_served;
};

// A local one has `bytes`.
struct Tensor {
    bool is_local;
    GlobalView global;
    LocalView local;
    uint64_t bytes;
};

// How a result is written.
struct Writing {
    // 1, 2 and 3 are for a sum, a maximum and a minimum.
    uint8_t atomic = 0;
    // Whether a tile goes at the start of its destination, and not at its place in the whole.
    bool is_sequential = false;
};

// What a vector core hears of work that it asks for.
enum class Reply { kNone, kAwaited, kLater };
constexpr Reply reply(bool is_sync, bool is_awaited_later)
{
    return is_sync ? Reply::kAwaited : is_awaited_later ? Reply::kLater : Reply::kNone;
}

struct Batch {
    // How many matrices each operand has, and the elements from one to the next if that is not the usual.
    uint32_t of_a, of_b, stride_a, stride_b;
    bool accumulates;
};

class Object {
public:
    explicit Object(const Form& form);

    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr, OPGEN_SITE);
    void SetOrgShape(int m, int n, int k, OPGEN_SITE) { SetOrgShape(m, n, k, k, 0, site); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0, OPGEN_SITE);
    void SetSingleShape(int m, int n, int k, OPGEN_SITE) { set_share("SetSingleShape", site, m, n, k); }
    void SetTail(int m = -1, int n = -1, int k = -1, OPGEN_SITE) { set_share("SetTail", site, m, n, k); }
    void SetBatchNum(int32_t of_a, int32_t of_b);
    void DisableBias();
    void ClearBias() { DisableBias(); }
    void SetQuantScalar(uint64_t quantizer, OPGEN_SITE);
    void SetHF32(bool is_on = false, int32_t rounding = 0, OPGEN_SITE);
    void SetUserDefInfo(uint64_t tiling, OPGEN_SITE);
    void SetSelfDefineData(uint64_t data);
    void WaitIterateAll(OPGEN_SITE) { await("WaitIterateAll", site); }
    void WaitIterateBatch(OPGEN_SITE) { await("WaitIterateBatch", site); }
    void WaitGetTensorC(OPGEN_SITE);
    void End(OPGEN_SITE);

    void SetSubBlockIdx(uint8_t index) { sub_block_ = index; }
    uint8_t GetSubBlockIdx() const { return sub_block_; }
    // Only a 310P converts its operands in the unified buffer.
    void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>&) {}

protected:
    void set_a(Site site, const Tensor& tensor, bool is_transposed);
    void set_b(Site site, const Tensor& tensor, bool is_transposed);
    void set_bias(Site site, const Tensor& tensor);
    void set_quantizers(Site site, const Tensor& quantizers);
    void set_workspace(const GlobalView& workspace);

    bool iterate(Site site, bool is_sync, bool accumulates, const Tensor* sums = nullptr);
    void take_tile(Site site, const Tensor& to, Writing writing, Reply reply);
    // These fetch what an asynchronous call has put in the workspace. A pair is an address and a count of elements.
    void fetch_tile(const char* call, Site site, const Tensor& to, bool is_for_vector_calls);
    std::pair<void*, uint64_t> next_tile(Site site);
    std::pair<void*, uint64_t> next_batch(const char* call, Site site, uint32_t count);

    void iterate_all(Site site, const Tensor& to, Writing writing, Reply reply, bool is_fake);
    void iterate_batch(Site site, const Tensor& to, Batch batch, Writing writing, Reply reply);
    void iterate_batches(Site site, uint32_t loops, Batch batch, Writing writing, Reply reply);

private:
    friend class Registration;
    struct State;

    void set_share(const char* call, Site site, int m, int n, int k);
    void await(const char* call, Site site);

    std::shared_ptr<State> state_;
    uint8_t sub_block_ = 0;
};

// What REGIST_MATMUL_OBJ makes. On a cube core that serves, it lasts until those of the vector cores have ended.
class Registration {
public:
    // Each object may be followed by its tiling.
    template <typename... Arguments>
    Registration(Site site, AscendC::TPipe*, const void* workspace, Arguments&&... arguments)
    {
        (add(arguments), ...);
        start(site, workspace);
    }

    Registration(const Registration&) = delete;
    ~Registration();

    bool has_served() const { return has_served_; }

private:
    struct Entry {
        Object* object;
        const TCubeTiling* tiling = nullptr;
    };

    void add(Object& object) { entries_.push_back({&object}); }
    void add(const TCubeTiling* tiling) { entries_.back().tiling = tiling; }
    void start(Site site, const void* workspace);

    std::vector<Entry> entries_;
    bool has_served_ = false;
};

}  // namespace opgen::host::mm
