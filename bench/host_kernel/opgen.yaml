target: extension
namespace: host_kernel
