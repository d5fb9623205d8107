// The best-known calls outside the subset, declared so that using one says why it cannot run on the host.
#pragma once

#include "opgen_tensors.h"

namespace opgen::host {
template <typename...>
constexpr bool kNever = false;
}

#define OPGEN_NO_CUBE " needs a cube core, and the host runs vector kernels only"
#define OPGEN_NO_WAITING " waits for other blocks, and the host runs them one after another"

#define OPGEN_REFUSE_CALL(name, why)                             \
    template <typename... Types, typename... Arguments>          \
    void name(Arguments&&...)                                    \
    {                                                            \
        static_assert(emu::kNever<Arguments...>, #name why);     \
    }                                                            \
    template <auto kFirst, auto... kRest, typename... Arguments> \
    void name(Arguments&&...)                                    \
    {                                                            \
        static_assert(emu::kNever<Arguments...>, #name why);     \
    }

#define OPGEN_REFUSE_TYPE(name, why)                     \
    template <typename... Types>                         \
    struct name {                                        \
        static_assert(emu::kNever<Types...>, #name why); \
    };

#define __cube__ _Pragma("GCC error \"a __cube__ kernel cannot run on the host, which has vector cores only\"")
#define __mix__(...) _Pragma("GCC error \"a __mix__ kernel cannot run on the host, which has vector cores only\"")

enum class CubeFormat { ND, NZ };

namespace AscendC {

OPGEN_REFUSE_CALL(Mmad, OPGEN_NO_CUBE)
OPGEN_REFUSE_CALL(LoadData, OPGEN_NO_CUBE)
OPGEN_REFUSE_CALL(Fixpipe, OPGEN_NO_CUBE)
OPGEN_REFUSE_CALL(SyncAll, OPGEN_NO_WAITING)
OPGEN_REFUSE_CALL(IBSet, OPGEN_NO_WAITING)
OPGEN_REFUSE_CALL(IBWait, OPGEN_NO_WAITING)
OPGEN_REFUSE_CALL(CrossCoreSetFlag, OPGEN_NO_WAITING)
OPGEN_REFUSE_CALL(CrossCoreWaitFlag, OPGEN_NO_WAITING)
OPGEN_REFUSE_TYPE(Matmul, OPGEN_NO_CUBE)

template <TPosition, CubeFormat, typename T, auto...>
struct MatmulType {};

}  // namespace AscendC

namespace matmul {
using AscendC::Matmul, AscendC::MatmulType;
}

#undef OPGEN_REFUSE_CALL
#undef OPGEN_REFUSE_TYPE
#undef OPGEN_NO_CUBE
#undef OPGEN_NO_WAITING
