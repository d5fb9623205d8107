templates: look
kernel_includes: kernels/common
