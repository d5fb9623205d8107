// The macros that bisheng has when it compiles for each kind of core. opgen reads kernel sources with a vector
// core's. Where a source is compiled for both kinds, OPGEN_CUBE_SIDE is 0 and then 1.

#if defined(OPGEN_CUBE_SIDE) && OPGEN_CUBE_SIDE
#define __CCE_AICORE__ 220
#define __DAV_C220_CUBE__ 1
#define __DAV_CUBE__ 1
#elif __NPU_ARCH__ == 2201
#define __CCE_AICORE__ 220
#define __DAV_C220_VEC__ 1
#define __DAV_VEC__ 1
#elif __NPU_ARCH__ == 2002
#define __CCE_AICORE__ 200
#define __DAV_M200__ 1
#elif __NPU_ARCH__ == 3510
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1
#define __DAV_C310_VEC__ 1
#define __DAV_VEC__ 1
#endif
