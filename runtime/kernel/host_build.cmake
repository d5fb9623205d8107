# add_host_kernel(LIBRARY NAME SOURCE [FLAGS flag...] [ARGUMENTS argument...] [DEPENDS file...]) compiles Ascend C for
# the CPU. FLAGS are meant for bisheng, and ARGUMENTS for this compiler. A kernel that only a device can run is no
# failure: the library is then a line of text with the reason, and its op falls back on its `reference`.

set(refusal "opgen: not on the host: ")

# Run as a script after the compiler has failed, this tells the two cases apart.
if(CMAKE_SCRIPT_MODE_FILE AND DEFINED library)
  file(READ "${library}.log" messages)
  file(REMOVE "${library}")
  if(NOT messages MATCHES "error: [^\n]*(${refusal}[^\n\"]*)")
    message(NOTICE "${messages}")
    message(FATAL_ERROR
      "The kernel source ${name} did not compile for the host; the compiler's messages are above. Mend it in the spec "
      "folder's kernels/, and run `opgen generate`.")
  endif()
  file(WRITE "${library}" "${CMAKE_MATCH_1}\n")
  message(NOTICE "${CMAKE_MATCH_1}, so the ops of ${name} fall back on their `reference`")
  return()
endif()

# Or it writes a header that says whether all of some libraries run.
if(CMAKE_SCRIPT_MODE_FILE)
  set(runs 1)
  foreach(library IN LISTS libraries)
    file(READ "${library}" start LIMIT 32)
    if(start MATCHES "^${refusal}")
      set(runs 0)
    endif()
  endforeach()
  file(CONFIGURE OUTPUT "${header}" CONTENT "#define OPGEN_KERNEL_RUNS ${runs}\n")
  return()
endif()

set(host_build_script "${CMAKE_CURRENT_LIST_FILE}")
set(host_headers_folder "${CMAKE_CURRENT_LIST_DIR}")
file(GLOB_RECURSE host_headers "${host_headers_folder}/*.h")

# Keeps those of bisheng's flags that the host's compiler knows too, each with the values that follow it.
function(keep_host_flags variable)
  string(REGEX REPLACE ";([^-])" " \\1" groups "${${variable}}")
  set(known "")
  foreach(group IN LISTS groups)
    separate_arguments(group)
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -x c++ -fsyntax-only ${group} /dev/null
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      list(APPEND known ${group})
    endif()
  endforeach()
  set(${variable} ${known} PARENT_SCOPE)
endfunction()

# CANN has a header for each call, such as adv_api/math/sin.h, and the host has one for all. This writes into `folder`
# those that some files include, each as another name for that one.
function(name_host_headers folder)
  set(pattern "#[ \t]*include[ \t]*[\"<]((adv_api|basic_api|lib)(/[a-z0-9_]+)+\\.h)[\">]")
  foreach(file IN LISTS ARGN)
    file(STRINGS "${file}" lines REGEX "${pattern}")
    foreach(line IN LISTS lines)
      if(line MATCHES "${pattern}")
        file(CONFIGURE OUTPUT "${folder}/${CMAKE_MATCH_1}" CONTENT "#include \"kernel_operator.h\"\n")
      endif()
    endforeach()
  endforeach()
endfunction()

function(add_host_kernel library name source)
  cmake_parse_arguments(PARSE_ARGV 3 kernel "" "" "FLAGS;ARGUMENTS;DEPENDS")
  keep_host_flags(kernel_FLAGS)
  # torch-npu has CANN's acl/ and graph/.
  list(TRANSFORM TORCH_INCLUDE_DIRS PREPEND -idirafter OUTPUT_VARIABLE cann_folders)
  name_host_headers("${CMAKE_CURRENT_BINARY_DIR}/headers" ${kernel_DEPENDS})
  list(APPEND cann_folders "-idirafter${CMAKE_CURRENT_BINARY_DIR}/headers")
  get_filename_component(folder "${library}" DIRECTORY)
  # A source's own launcher, or its `main`, may call CANN. Nothing calls those, so the linker drops them.
  add_custom_command(OUTPUT "${library}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_CXX_COMPILER}" -x c++ -std=c++17 -O1 -shared -fPIC -fvisibility=hidden -ffunction-sections
            -DOPGEN_HOST -Dmain=opgen_unused_main "-I${host_headers_folder}" "-I${host_headers_folder}/../.."
            ${kernel_FLAGS} ${kernel_ARGUMENTS} ${cann_folders} "${source}" -o "${library}"
            -ldl -Wl,--no-undefined,--gc-sections 2> "${library}.log"
            && "${CMAKE_COMMAND}" -E cat "${library}.log"
            || "${CMAKE_COMMAND}" "-Dlibrary=${library}" -Dname=${name} -P "${host_build_script}"
    DEPENDS "${source}" ${kernel_DEPENDS} ${host_headers} "${host_build_script}"
    COMMENT "Compiling the kernel source ${name} for the host"
    VERBATIM)
endfunction()
