#include "add_one_term.h"

extern "C" __global__ __aicore__ void total(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA_WITH_STRUCT(int64_t, takes_turns, tiling);
    for (int64_t turn = 0; turn < AscendC::GetBlockNum(); ++turn) {
        if (turn == AscendC::GetBlockIdx()) AddOneTerm(x, y);
        if (takes_turns) AscendC::SyncAll();
    }
}
