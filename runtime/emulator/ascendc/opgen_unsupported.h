// What only a device can run. A build knows such a kernel by the words that start the compiler's message.
#pragma once

#define OPGEN_NOT_ON_HOST "opgen: not on the host: "

// Says why, and stops the compiler at once: a missing file is the only error that it does not go on from, and each
// line of such a kernel would bring another.
#define OPGEN_PRAGMA(words) _Pragma(#words)
#define OPGEN_REFUSE(why) OPGEN_PRAGMA(GCC error why) OPGEN_PRAGMA(GCC dependency "the rest of this kernel")

#define OPGEN_CUBE OPGEN_REFUSE("opgen: not on the host: this kernel needs a cube core")
#define OPGEN_SIMT OPGEN_REFUSE("opgen: not on the host: this kernel uses SIMT threads")
#define OPGEN_HCCL OPGEN_REFUSE("opgen: not on the host: this kernel talks to other devices through HCCL")
#define OPGEN_REGISTERS OPGEN_REFUSE("opgen: not on the host: this kernel uses the register API")
#define OPGEN_TENSOR_API OPGEN_REFUSE("opgen: not on the host: this kernel uses the tensor API")
#define OPGEN_PROPOSALS OPGEN_REFUSE("opgen: not on the host: this kernel sorts region proposals")
#define OPGEN_INTRINSICS OPGEN_REFUSE("opgen: not on the host: this kernel uses the C API, or intrinsics")

// Only names that no vector kernel would give to something of its own are here. For an A2 or an A3, a build answers
// this refusal by compiling both sides.
#ifndef OPGEN_CUBE_SIDE
#define __cube__ OPGEN_CUBE
#define Mmad OPGEN_CUBE
#define MmadParams OPGEN_CUBE
#define MatmulType OPGEN_CUBE
#define MatmulImpl OPGEN_CUBE
#define REGIST_MATMUL_OBJ OPGEN_CUBE
#define Fixpipe OPGEN_CUBE
#define FixpipeParamsV220 OPGEN_CUBE
#define LoadData2DParams OPGEN_CUBE
#define LoadData2dParams OPGEN_CUBE
#define LoadData2DParamsV2 OPGEN_CUBE
#define LoadData3DParamsV2 OPGEN_CUBE
#define BroadCastVecToMM OPGEN_CUBE
#define __cbuf__ OPGEN_CUBE
#define __ca__ OPGEN_CUBE
#define __cb__ OPGEN_CUBE
#define __cc__ OPGEN_CUBE
#define ffts_cross_core_sync OPGEN_CUBE
#define wait_flag_dev OPGEN_CUBE

// `__mix__(0, 1)` asks for vector cores alone.
#define __mix__(cubes, vectors) OPGEN_MIX_##cubes
#define OPGEN_MIX_0
#define OPGEN_MIX_1 OPGEN_CUBE
#endif

#define __simt_vf__ OPGEN_SIMT
#define __simt_callee__ OPGEN_SIMT
#define __launch_bounds__ OPGEN_SIMT
#define LAUNCH_BOUND OPGEN_SIMT
#define Simt OPGEN_SIMT
#define threadIdx OPGEN_SIMT

#define Hccl OPGEN_HCCL
#define HcclHandle OPGEN_HCCL
#define GetHcclContext OPGEN_HCCL
#define Mc2InitTiling OPGEN_HCCL

#define __simd_vf__ OPGEN_REGISTERS
#define __simd_callee__ OPGEN_REGISTERS
#define __VEC_SCOPE__ OPGEN_REGISTERS
#define MicroAPI OPGEN_REGISTERS
#define RegTensor OPGEN_REGISTERS

#define ProposalConcat OPGEN_PROPOSALS
#define RpSort16 OPGEN_PROPOSALS
#define MrgSort4 OPGEN_PROPOSALS

#ifndef OPGEN_CUBE_SIDE
enum class CubeFormat { ND, NZ };
#endif

// An older name for AscendC, which vector kernels use too, from habit.
namespace AscendC {
}
namespace matmul {
using namespace AscendC;
}
