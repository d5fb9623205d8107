// The Matmul class, as a kernel sees it.
#pragma once

#include "../calls/copies.h"
#include "object.h"

namespace opgen::host::mm {

template <typename T>
Tensor untyped(const GlobalTensor<T>& tensor)
{
    return {false, tensor.view(), {}, 0};
}

template <typename T>
Tensor untyped(const LocalTensor<T>& tensor)
{
    return {true, {}, tensor.view, tensor.GetLength()};
}

// A comparison with nullptr would draw a warning wherever the function is there.
template <auto kFunction>
constexpr bool kIsGiven = !std::is_same_v<
    std::integral_constant<decltype(kFunction), kFunction>,
    std::integral_constant<decltype(kFunction), nullptr>>;

template <typename Type, AscendC::MatmulCopyIn kCopy = nullptr>
MatrixForm form_of()
{
    MatrixForm form{Type::pos,     Type::format, kElement<typename Type::T>, Type::layout, Type::isTrans,
                    Type::ibShare, nullptr};
    if constexpr (kIsGiven<kCopy>)
        form.copy_in = [](const LocalView& l1, auto... rest) { kCopy({l1, l1.bytes}, rest...); };
    return form;
}

constexpr MatmulApiStaticTiling fixed_by(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling fixed_by(const MatmulConfig& config)
{
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    if (config.doBasicBlock) tiling.baseM = config.basicM, tiling.baseN = config.basicN, tiling.baseK = config.basicK;
    return tiling;
}

template <
    bool kIsServed,
    typename A,
    typename B,
    typename C,
    typename Bias,
    const auto& kConfig,
    typename Copies,
    template <const auto&, typename...> class Policy>
class Matmul : public Object {
    using Result = typename C::T;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;

    Matmul()
        : Object(
              {form_of<A, Copies::CopyA1Ptr>(), form_of<B, Copies::CopyB1Ptr>(), form_of<C>(), form_of<Bias>(),
               fixed_by(kConfig), Policy<kConfig>::opgen_left_out, kIsGiven<Copies::DataCopyOutPtr>,
               [](Fold fold) { set_atomic<Result>(core().call.name, core().call.site, fold); }, kIsServed})
    {
        static_cast<void>(&kNotesProduct<Result>);
    }

    template <template <typename> class Where>
    void SetTensorA(const Where<typename A::T>& a, bool is_transposed = false, OPGEN_SITE)
    {
        set_a(site, untyped(a), is_transposed);
    }

    template <template <typename> class Where>
    void SetTensorB(const Where<typename B::T>& b, bool is_transposed = false, OPGEN_SITE)
    {
        set_b(site, untyped(b), is_transposed);
    }

    template <template <typename> class Where>
    void SetBias(const Where<typename Bias::T>& bias, OPGEN_SITE)
    {
        set_bias(site, untyped(bias));
    }

    template <template <typename> class Where>
    void SetQuantVector(const Where<uint64_t>& quantizers, OPGEN_SITE)
    {
        set_quantizers(site, untyped(quantizers));
    }

    template <typename T>
    void SetWorkspace(const GlobalTensor<T>& workspace)
    {
        set_workspace(workspace.view());
    }

    template <typename T>
    void SetWorkspace(const T* workspace, int)
    {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(workspace);
        SetWorkspace(tensor);
    }

    template <bool kIsSync = true>
    bool Iterate(bool accumulates = false, OPGEN_SITE)
    {
        return iterate(site, kIsSync, accumulates);
    }

    template <bool kIsSync = true>
    bool Iterate(bool accumulates, const LocalTensor<Result>& in_l0c, OPGEN_SITE)
    {
        const Tensor sums = untyped(in_l0c);
        return iterate(site, kIsSync, accumulates, &sums);
    }

    template <bool kIsSync = true, template <typename> class Where>
    void GetTensorC(const Where<Result>& c, uint8_t atomic = 0, bool is_sequential = false, OPGEN_SITE)
    {
        take_tile(site, untyped(c), {atomic, is_sequential}, reply(kIsSync, false));
    }

    template <bool = true>
    GlobalTensor<Result> GetTensorC(uint8_t = 0, bool = false, OPGEN_SITE)
    {
        return tensor_at(next_tile(site));
    }

    void AsyncGetTensorC(const LocalTensor<Result>& c, OPGEN_SITE)
    {
        fetch_tile("AsyncGetTensorC", site, untyped(c), false);
    }

    template <bool kIsSync = true, template <typename> class Where>
    void IterateAll(
        const Where<Result>& c,
        uint8_t atomic = 0,
        bool is_sequential = false,
        bool is_awaited_later = false,
        bool is_fake = false,
        OPGEN_SITE)
    {
        iterate_all(site, untyped(c), {atomic, is_sequential}, reply(kIsSync, is_awaited_later), is_fake);
    }

    // A cube core has the sizes of its batches from SetBatchNum, and gives `accumulates` and `atomic` in their places.
    template <bool kIsSync = true, bool kIsAwaitedLater = false, template <typename> class Where>
    void IterateBatch(
        const Where<Result>& c,
        uint32_t of_a,
        uint32_t of_b,
        bool is_sequential,
        uint32_t stride_a = 0,
        uint32_t stride_b = 0,
        uint32_t = 0,
        bool accumulates = false,
        uint8_t atomic = 0,
        OPGEN_SITE)
    {
        if constexpr (!kIsServed) accumulates = of_a, atomic = of_b;
        iterate_batch(
            site, untyped(c), {of_a, of_b, stride_a, stride_b, accumulates}, {atomic, is_sequential},
            reply(kIsSync, kIsAwaitedLater));
    }

    template <bool kIsSync = true, bool kIsAwaitedLater = false>
    void IterateNBatch(
        uint32_t loops,
        uint32_t of_a,
        uint32_t of_b,
        bool is_sequential,
        uint32_t stride_a = 0,
        uint32_t stride_b = 0,
        uint32_t = 0,
        bool accumulates = false,
        uint8_t atomic = 0,
        OPGEN_SITE)
    {
        iterate_batches(
            site, loops, {of_a, of_b, stride_a, stride_b, accumulates}, {atomic, is_sequential},
            reply(kIsSync, kIsAwaitedLater));
    }

    template <bool = true>
    GlobalTensor<Result> GetBatchTensorC(uint32_t of_a, uint32_t of_b, bool = false, OPGEN_SITE)
    {
        return tensor_at(next_batch("GetBatchTensorC", site, of_a > of_b ? of_a : of_b));
    }

    template <bool = true>
    GlobalTensor<Result> GetBatchC(uint32_t of_a, uint32_t of_b, bool = false, OPGEN_SITE)
    {
        return GetBatchTensorC(of_a, of_b, false, site);
    }

private:
    static GlobalTensor<Result> tensor_at(std::pair<void*, uint64_t> part)
    {
        GlobalTensor<Result> tensor;
        tensor.SetGlobalBuffer(static_cast<Result*>(part.first), part.second);
        return tensor;
    }
};

}  // namespace opgen::host::mm

#define OPGEN_MATMUL(name, is_served)                                                          \
    template <                                                                                 \
        typename A, typename B, typename C, typename Bias = C, const auto& kConfig = CFG_NORM, \
        typename Copies = MatmulCallBackFunc<>,                                                \
        template <const auto&, typename...> class Policy = Impl::Detail::MatmulPolicy>         \
    using name = emu::mm::Matmul<is_served, A, B, C, Bias, kConfig, Copies, Policy>

namespace AscendC {

OPGEN_MATMUL(MatmulImpl, false);

}  // namespace AscendC
