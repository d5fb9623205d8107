# Stands in for CANN's package ASC. It appends each call to $ASC_LOG, and packages a script that installs
# an empty vendor folder.

foreach(name npu_op_code_gen npu_op_library npu_op_kernel_sources npu_op_kernel_options npu_op_kernel_library npu_op_package_add)
  cmake_language(EVAL CODE "function(${name})\n file(APPEND \"\$ENV{ASC_LOG}\" \"${name};\${ARGN}\\n\")\n endfunction()")
endforeach()

set(ASCEND_AUTOGEN_PATH "${CMAKE_BINARY_DIR}/autogen")

function(npu_op_package vendor)
  file(APPEND "$ENV{ASC_LOG}" "npu_op_package;${vendor};${ASCEND_COMPUTE_UNIT};${ARGN}\n")
  file(WRITE "${CMAKE_BINARY_DIR}/installer"
    "[ \"$1\" = --quiet ] && to=\"\${2#--install-path=}/vendors/${vendor}\" && mkdir -p \"$to\" && echo ${ASCEND_COMPUTE_UNIT} > \"$to/soc\"\n")
  add_custom_target(binary COMMAND test ! -e "$ENV{ASC_LOG}.fail")
  add_custom_target(package COMMAND "${CMAKE_COMMAND}" -E copy installer custom_opp_any_arch.run)
endfunction()
