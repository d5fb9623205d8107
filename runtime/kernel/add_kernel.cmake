# add_kernel(NAME [ONLY soc...] [INCLUDES folder...] [FLAGS flag...] DEPENDS file...) compiles launchers/NAME.asc
# into libkernel_NAME.SOC.so for each SoC of OPGEN_SOC. An adapter loads the one for the chip that it finds.
#
#   OPGEN_BISHENG         the compiler, if it is not CANN's
#   OPGEN_KERNEL_FLAGS    further flags for it
#   OPGEN_KERNEL_INSTALL  where to install the libraries

# Run as a script, this explains a failure.
if(CMAKE_SCRIPT_MODE_FILE)
  file(REMOVE "${library}")
  if(log)
    file(READ "${log}" messages)
    if(messages MATCHES "error: [^\n]*(opgen: not on the host: [^\n\"]*)")
      # The adapter reads this in place of the library.
      file(WRITE "${library}" "${CMAKE_MATCH_1}\n")
      message(NOTICE "${CMAKE_MATCH_1}, so the ops of ${name} fall back on their `reference`")
      return()
    endif()
    message(NOTICE "${messages}")
  endif()
  message(FATAL_ERROR
    "The kernel source ${name} did not compile for ${soc}; the compiler's messages are above. Mend it in the "
    "spec folder's kernels/, and run `opgen generate`. If it is not meant for this chip, give its ops a `soc` list.")
endif()

if(OPGEN_HOST)
  set(compiler "${CMAKE_CXX_COMPILER}")
  file(GLOB_RECURSE support host/*.h)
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
  set(compiler "${OPGEN_BISHENG}")
  set(support "")
endif()

if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endif()

# Keeps those of bisheng's flags that the host's compiler knows too, each with the values that follow it.
function(keep_host_flags variable)
  string(REGEX REPLACE ";([^-])" " \\1" groups "${${variable}}")
  set(known "")
  foreach(group IN LISTS groups)
    separate_arguments(group)
    execute_process(COMMAND "${compiler}" -x c++ -fsyntax-only ${group} /dev/null RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      list(APPEND known ${group})
    endif()
  endforeach()
  set(${variable} ${known} PARENT_SCOPE)
endfunction()

function(add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 kernel "" "" "ONLY;INCLUDES;FLAGS;DEPENDS")
  set(here "${CMAKE_CURRENT_SOURCE_DIR}")
  set(launcher "${here}/launchers/${name}.asc")
  list(TRANSFORM kernel_INCLUDES PREPEND "-I${here}/")
  if(OPGEN_HOST)
    keep_host_flags(kernel_FLAGS)
  endif()
  foreach(soc IN LISTS OPGEN_SOC)
    if(kernel_ONLY AND NOT soc IN_LIST kernel_ONLY)
      continue()
    elseif(NOT DEFINED npu_arch_${soc})
      message(FATAL_ERROR "bisheng compiles no kernels for ${soc}. Give the ops of ${name} a `soc` list without it.")
    endif()
    set(library "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libkernel_${name}.${soc}.so")
    if(OPGEN_HOST)
      set(flags -x c++ -DOPGEN_HOST -D__NPU_ARCH__=${npu_arch_${soc}} "-I${here}/host" "-I${here}/.." -O1 -fvisibility=hidden)
      # A source's own launcher, or its `main`, may call CANN. Nothing calls those, so the linker drops them.
      list(APPEND flags -Dmain=opgen_unused_main -ffunction-sections)
      foreach(folder IN LISTS TORCH_INCLUDE_DIRS)
        list(APPEND flags "-idirafter${folder}")
      endforeach()
      set(log "${CMAKE_CURRENT_BINARY_DIR}/${name}.${soc}.log")
      set(ending -ldl -Wl,--no-undefined,--gc-sections 2> "${log}" && "${CMAKE_COMMAND}" -E cat "${log}")
    else()
      set(flags -x asc --npu-arch=dav-${npu_arch_${soc}} -O3)
      set(log "")
      set(ending "")
    endif()
    add_custom_command(OUTPUT "${library}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
      COMMAND "${compiler}" ${flags} -shared -fPIC -std=c++17 ${kernel_FLAGS} ${OPGEN_KERNEL_FLAGS}
              "${launcher}" -o "${library}" ${kernel_INCLUDES} "-I${here}/sources" ${ending}
              || "${CMAKE_COMMAND}" "-Dlibrary=${library}" "-Dlog=${log}" -Dname=${name} -Dsoc=${soc}
                 -P "${here}/add_kernel.cmake"
      DEPENDS "${launcher}" ${kernel_DEPENDS} "${here}/../opgen/memory.h" ${support}
      COMMENT "Compiling the kernel source ${name} for ${soc}"
      VERBATIM)
    add_custom_target(kernel_${name}_${soc} ALL DEPENDS "${library}")
    if(OPGEN_KERNEL_INSTALL)
      install(PROGRAMS "${library}" DESTINATION "${OPGEN_KERNEL_INSTALL}")
    endif()
  endforeach()
endfunction()
