// The macros that bisheng has when it compiles for a vector core, after __NPU_ARCH__.

#define __cplusplus 201703L
#define __clang__ 1
#define __GNUC__ 4
#define __linux__ 1

#if __NPU_ARCH__ == 2201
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

// These are defined, so that a source does not supply its own, and stay as they are for the reader.
#define __global__ __global__
#define __aicore__ __aicore__
#define __gm__ __gm__
#define GM_ADDR GM_ADDR
