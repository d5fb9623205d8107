#pragma once

#include "kernel_operator.h"

__aicore__ inline void AddOneTerm(GM_ADDR x, GM_ADDR y)
{
    AscendC::GlobalTensor<float> terms, total;
    terms.SetGlobalBuffer((__gm__ float*)x), total.SetGlobalBuffer((__gm__ float*)y);
    const AscendC::LocalTensor<float> term(AscendC::TPosition::VECCALC, 0, 8);
    AscendC::DataCopy(term, terms[AscendC::GetBlockIdx()], 8);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::SetAtomicAdd<float>();
    AscendC::DataCopyPad(total, term, AscendC::DataCopyExtParams(1, sizeof(float), 0, 0, 0));
    AscendC::SetAtomicNone();
}
