# Has the layout of torch_npu, and compiles in a moment. `library` stands for torch's headers.
cmake_minimum_required(VERSION 3.18)
project(SMALL CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(PYTORCH_INSTALL_DIR ${PROJECT_SOURCE_DIR}/library)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/third_party/op-plugin ${PYTORCH_INSTALL_DIR})
add_subdirectory(third_party/op-plugin/op_plugin)
add_library(torch_npu STATIC torch_npu/csrc/aten/registers.cpp ${OPS})
