target: extension
namespace: reviewed
binding:
  sources: kernels/binding.cpp
  includes: kernels/headers
  defines: [WIDE]
