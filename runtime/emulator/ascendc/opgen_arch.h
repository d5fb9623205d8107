// The macros that bisheng has when it compiles for a vector core. opgen also reads kernel sources with these.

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
