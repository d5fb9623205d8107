# add_kernel(NAME [ONLY soc...] [INCLUDES folder...] [FLAGS flag...] DEPENDS file...) compiles launchers/NAME.asc
# into libkernel_NAME.SOC.so for each SoC of OPGEN_SOC. An adapter loads the one for the chip that it finds.
#
#   OPGEN_BISHENG         the compiler, if it is not CANN's
#   OPGEN_KERNEL_FLAGS    further flags for it
#   OPGEN_KERNEL_INSTALL  where to install the libraries

# Run as a script, this explains a failure.
if(CMAKE_SCRIPT_MODE_FILE)
  file(REMOVE "${library}")
  message(FATAL_ERROR
    "The kernel source ${name} did not compile for ${soc}; the compiler's messages are above. Mend it in the "
    "spec folder's kernels/, and run `opgen generate`. If it is not meant for this chip, give its ops a `soc` list.")
endif()

include(../opgen/dependencies.cmake NO_POLICY_SCOPE)
if(OPGEN_HOST)
  include("${OPGEN_RUNTIME}/emulator/ascendc/build.cmake")
else()
  if(NOT OPGEN_BISHENG)
    # Looked for again at each configure, so that a build follows the CANN whose set_env.sh was read.
    unset(opgen_found_bisheng CACHE)
    find_program(opgen_found_bisheng bisheng HINTS ENV ASCEND_HOME_PATH
      PATH_SUFFIXES bin tools/bisheng_compiler/bin compiler/ccec_compiler/bin)
    set(OPGEN_BISHENG "${opgen_found_bisheng}")
  endif()
  if(NOT OPGEN_BISHENG)
    message(FATAL_ERROR
      "Cannot find bisheng, which compiles Ascend C kernels. Install the CANN toolkit, 8.5.0 or later, and run\n"
      "  source /usr/local/Ascend/ascend-toolkit/set_env.sh\n"
      "or the same script of your installation. To run the kernels on the CPU, with no CANN, pass --host to opgen.")
  endif()
endif()

if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endif()

function(add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 kernel "" "" "ONLY;INCLUDES;FLAGS;DEPENDS")
  set(here "${CMAKE_CURRENT_SOURCE_DIR}")
  set(launcher "${here}/launchers/${name}.asc")
  list(APPEND kernel_INCLUDES sources)
  list(TRANSFORM kernel_INCLUDES PREPEND "-I${here}/")
  foreach(soc IN LISTS OPGEN_SOC)
    if(kernel_ONLY AND NOT soc IN_LIST kernel_ONLY)
      continue()
    elseif(NOT DEFINED npu_arch_${soc})
      message(FATAL_ERROR "bisheng compiles no kernels for ${soc}. Give the ops of ${name} a `soc` list without it.")
    endif()
    set(library "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libkernel_${name}.${soc}.so")
    if(OPGEN_HOST)
      add_host_kernel("${library}" ${name} "${launcher}" FLAGS ${kernel_FLAGS} DEPENDS ${kernel_DEPENDS}
        ARGUMENTS -D__NPU_ARCH__=${npu_arch_${soc}} ${OPGEN_KERNEL_FLAGS} ${kernel_INCLUDES})
    else()
      set(depfile "${CMAKE_CURRENT_BINARY_DIR}/libkernel_${name}.${soc}.d")
      add_custom_command(OUTPUT "${library}"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
        COMMAND ${opgen_tracked} "${OPGEN_BISHENG}" -x asc --npu-arch=dav-${npu_arch_${soc}} -O3 -shared -fPIC -std=c++17
                ${kernel_FLAGS} ${OPGEN_KERNEL_FLAGS} "${launcher}" -o "${library}" ${kernel_INCLUDES} -MD -MF "${depfile}"
                || "${CMAKE_COMMAND}" "-Dlibrary=${library}" -Dname=${name} -Dsoc=${soc} -P "${here}/add_kernel.cmake"
        DEPENDS "${launcher}" ${kernel_DEPENDS}
        ${opgen_depfile} "${depfile}"
        COMMENT "Compiling the kernel source ${name} for ${soc}"
        VERBATIM)
    endif()
    add_custom_target(kernel_${name}_${soc} ALL DEPENDS "${library}")
    if(OPGEN_KERNEL_INSTALL)
      install(PROGRAMS "${library}" DESTINATION "${OPGEN_KERNEL_INSTALL}")
    endif()
  endforeach()
endfunction()
