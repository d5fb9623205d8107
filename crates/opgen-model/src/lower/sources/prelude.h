// The macros that bisheng has for every architecture.

#define __cplusplus 201703L
#define __clang__ 1
#define __GNUC__ 4
#define __linux__ 1

// These are defined, so that a source does not supply its own, and stay as they are for the reader.
#define __global__ __global__
#define __aicore__ __aicore__
#define __gm__ __gm__
#define GM_ADDR GM_ADDR
