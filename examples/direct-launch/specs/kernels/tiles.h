// Moves tiles of any length between global memory and the unified buffer.

#pragma once

#include "kernel_operator.h"

constexpr uint32_t kTile = 1024;

// Calls kernel.Process(start, length) for each tile of this block. The blocks take tiles in turn.
template <typename Kernel>
__aicore__ inline void ForEachTile(uint32_t total, Kernel& kernel)
{
    const uint64_t step = static_cast<uint64_t>(AscendC::GetBlockNum()) * kTile;
    for (uint64_t start = static_cast<uint64_t>(AscendC::GetBlockIdx()) * kTile; start < total; start += step) {
        kernel.Process(start, total - start < kTile ? total - start : kTile);
    }
}

// DataCopy moves whole blocks of 32 bytes, which would run past the end of the last tile.
template <typename T, typename Queue>
__aicore__ inline AscendC::LocalTensor<T> Load(Queue& queue, const AscendC::GlobalTensor<T>& from, uint32_t length)
{
    AscendC::LocalTensor<T> tile = queue.template AllocTensor<T>();
    const AscendC::DataCopyExtParams extent{1, static_cast<uint32_t>(length * sizeof(T)), 0, 0, 0};
    AscendC::DataCopyPad(tile, from, extent, AscendC::DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(tile);
    return queue.template DeQue<T>();
}

template <typename T, typename Queue>
__aicore__ inline void Store(Queue& queue, const AscendC::LocalTensor<T>& computed, const AscendC::GlobalTensor<T>& to, uint32_t length)
{
    queue.EnQue(computed);
    AscendC::LocalTensor<T> tile = queue.template DeQue<T>();
    AscendC::DataCopyPad(to, tile, AscendC::DataCopyExtParams{1, static_cast<uint32_t>(length * sizeof(T)), 0, 0, 0});
    queue.FreeTensor(tile);
}
