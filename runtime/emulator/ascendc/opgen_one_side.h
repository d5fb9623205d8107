// A source that asks whether it is compiled for a cube core has to be compiled for one too. These words then stop the
// compiler, which the build answers by compiling both sides.
#pragma GCC poison __DAV_C220_CUBE__ __DAV_CUBE__
