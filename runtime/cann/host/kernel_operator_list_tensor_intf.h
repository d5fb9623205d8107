// How a kernel reads a dynamic operand.

#pragma once

#include "kernel_operator.h"

namespace AscendC {

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* operand) { Init(operand); }

    void Init(void* operand) { tensors_ = static_cast<const std::vector<void*>*>(operand); }
    uint32_t GetSize() const { return tensors_->size(); }

    template <typename T>
    T* GetDataPtr(uint32_t index, OPGEN_SITE) const
    {
        emu::enter("GetDataPtr", site);
        if (index >= GetSize()) emu::fault("asks for tensor {} of a list of {}", index, GetSize());
        return static_cast<T*>((*tensors_)[index]);
    }

private:
    const std::vector<void*>* tensors_ = nullptr;
};

}  // namespace AscendC
