// How a kernel reads a dynamic operand. Its address is that of 64-bit words: the offset in bytes of the tensors'
// addresses; for each tensor its rank, with its index in the high half, and its sizes; and then those addresses.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* sizes) { sizes_ = sizes; }
    uint64_t GetDim() const { return rank_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t axis) const { return sizes_[axis]; }
    T* GetDataPtr() const { return data_; }

    GlobalTensor<T> GetDataObj() const
    {
        uint64_t count = 1;
        for (uint32_t axis = 0; axis < rank_; ++axis) count *= sizes_[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, count);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint32_t rank_ = 0, index_ = 0;
    uint64_t* sizes_ = nullptr;
    T* data_ = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* operand, uint32_t = ~0u, uint32_t = ~0u) { Init(operand); }

    void Init(void* operand, uint32_t = ~0u, uint32_t = ~0u) { words_ = static_cast<const uint64_t*>(operand); }

    // The first tensor may give the count in place of its index.
    uint32_t GetSize() const
    {
        if (first_address() == 1) return 0;
        return words_[1] >> 32 ? words_[1] >> 32 : (first_address() - 1) / words_per_tensor();
    }

    template <typename T>
    T* GetDataPtr(uint32_t index, OPGEN_SITE) const
    {
        emu::enter("GetDataPtr", site);
        if (index >= GetSize()) emu::fault("asks for tensor {} of a list of {}", index, GetSize());
        return reinterpret_cast<T*>(words_[first_address() + index]);
    }

    template <typename T>
    void GetDesc(TensorDesc<T>& tensor, uint32_t index, OPGEN_SITE) const
    {
        tensor.data_ = GetDataPtr<T>(index, site), tensor.index_ = index, tensor.rank_ = words_[1];
        emu::enter("GetDesc", site);
        if (!tensor.sizes_) emu::fault("comes before SetShapeAddr");
        std::memcpy(tensor.sizes_, words_ + 2 + index * words_per_tensor(), tensor.rank_ * sizeof *words_);
    }

private:
    uint64_t first_address() const { return *words_ / sizeof *words_; }
    uint32_t words_per_tensor() const { return 1 + emu::larger(uint32_t(words_[1]), 1u); }

    const uint64_t* words_ = nullptr;
};

}  // namespace AscendC
