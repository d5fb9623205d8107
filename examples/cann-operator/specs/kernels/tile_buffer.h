#pragma once

#include "kernel_operator.h"

constexpr uint32_t kTile = 2048;

// One tile of the unified buffer. It waits for every copy, which is simple and slow.
template <class T>
class TileBuffer {
public:
    __aicore__ inline void Init(AscendC::TPipe& pipe) { pipe.InitBuffer(buffer_, kTile * sizeof(T)); }

    __aicore__ inline void Clear() { AscendC::Duplicate(Local(), T(0), kTile); }

    __aicore__ inline AscendC::LocalTensor<T> Load(__gm__ T* from, uint32_t length)
    {
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::DataCopyPad(Local(), Global(from), Extent(length), AscendC::DataCopyPadExtParams<T>{false, 0, 0, 0});
        AscendC::PipeBarrier<PIPE_ALL>();
        return Local();
    }

    __aicore__ inline void Store(__gm__ T* to, uint32_t length)
    {
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::DataCopyPad(Global(to), Local(), Extent(length));
    }

private:
    __aicore__ inline AscendC::LocalTensor<T> Local() { return buffer_.template Get<T>(); }

    __aicore__ static inline AscendC::GlobalTensor<T> Global(__gm__ T* address)
    {
        AscendC::GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(address);
        return tensor;
    }

    __aicore__ static inline AscendC::DataCopyExtParams Extent(uint32_t length)
    {
        return {1, static_cast<uint32_t>(length * sizeof(T)), 0, 0, 0};
    }

    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
};
