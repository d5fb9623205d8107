# add_host_kernel(LIBRARY NAME SOURCE [FLAGS flag...] [ARGUMENTS argument...] [NEEDS file...] [DEPENDS file...]) compiles
# Ascend C for the CPU. FLAGS are meant for bisheng, and ARGUMENTS for this compiler. If that cannot be done, or one of
# the files that it NEEDS could not be made, the library is text with the reason; see host_kernel.py.
# The project's dependencies.cmake has to be included first.

# Run as a script before the compiler, this writes into `aliases` those of CANN's headers that some files include. CANN has one for each
# call, such as adv_api/math/sin.h, and each is another name for one of the host's two headers.
if(CMAKE_SCRIPT_MODE_FILE AND DEFINED aliases)
  file(REMOVE_RECURSE "${aliases}")
  set(pattern "#[ \t]*include[ \t]*[\"<]((adv_api|basic_api|lib)(/[a-z0-9_]+)+\\.h)[\">]")
  foreach(file IN LISTS files)
    file(STRINGS "${file}" lines REGEX "${pattern}")
    foreach(line IN LISTS lines)
      if(line MATCHES "${pattern}")
        set(alias "${CMAKE_MATCH_1}")
        set(header kernel_operator.h)
        if(alias MATCHES matmul)
          set(header lib/matmul_intf.h)
        endif()
        file(WRITE "${aliases}/${alias}" "#include \"${header}\"\n")
      endif()
    endforeach()
  endforeach()
  return()
endif()

set(host_build_script "${CMAKE_CURRENT_LIST_FILE}")
set(host_attempt "${opgen_python}" -B "${OPGEN_RUNTIME}" attempt)
set(host_headers_folder "${CMAKE_CURRENT_LIST_DIR}")
separate_arguments(host_compiler UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
list(PREPEND host_compiler "${CMAKE_CXX_COMPILER}")

# Every kernel is linked with the same machine, which is compiled once and kept beside torch's precompiled headers.
set(host_machines "${CMAKE_BINARY_DIR}/machines")
if(OPGEN_PRECOMPILED)
  set(host_machines "${OPGEN_PRECOMPILED}")
endif()
if(NOT TARGET opgen_machine)
  set(machine "${CMAKE_CURRENT_BINARY_DIR}/opgen_machine.o")
  add_custom_command(OUTPUT "${machine}"
    COMMAND "${opgen_python}" -B "${OPGEN_RUNTIME}" kernel_machine "${host_machines}" "${machine}" ${host_compiler}
    COMMENT "Preparing the machine that kernels run on"
    VERBATIM)
  add_custom_target(opgen_machine DEPENDS "${machine}")
  set_property(TARGET opgen_machine PROPERTY OBJECT "${machine}")
endif()

# Keeps those of bisheng's flags that the host's compiler knows too, each with the values that follow it.
function(keep_host_flags variable)
  string(REGEX REPLACE ";([^-@])" " \\1" groups "${${variable}}")
  set(known "")
  foreach(group IN LISTS groups)
    separate_arguments(group)
    # These choose the text that is compiled, so a fault in one has to fail the build.
    set(status 0)
    if(NOT group MATCHES "^(-include|-imacros|@)")
      execute_process(COMMAND ${host_compiler} -x c++ -fsyntax-only ${group} /dev/null
        RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    endif()
    if(status EQUAL 0)
      list(APPEND known ${group})
    endif()
  endforeach()
  set(${variable} ${known} PARENT_SCOPE)
endfunction()

function(add_host_kernel library name source)
  cmake_parse_arguments(PARSE_ARGV 3 kernel "" "" "FLAGS;ARGUMENTS;NEEDS;DEPENDS")
  # Each of these flags of bisheng's turns off what a macro names.
  foreach(pair "auto-sync=(off|false):AUTO_SYNC" "no-dcache-flush(=true)?:FLUSHES_CACHE"
               "disable-vf-stack-reserved-ubuf:RESERVES_STACK" "disable-asc-reserved-ubuf:RESERVES_SCRATCH")
    string(REPLACE ":" ";" pair "${pair}")
    list(POP_FRONT pair flag macro)
    if("${kernel_FLAGS};${OPGEN_KERNEL_FLAGS};" MATCHES "--cce-${flag}[; ]")
      list(APPEND kernel_ARGUMENTS -DOPGEN_${macro}=0)
    endif()
  endforeach()
  # A binding's kernels export their symbols, and g++ would then give all of them one copy of each inline variable.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    list(APPEND kernel_ARGUMENTS -fno-gnu-unique)
  endif()
  keep_host_flags(kernel_FLAGS)
  get_property(machine TARGET opgen_machine PROPERTY OBJECT)
  # torch-npu has CANN's acl/ and graph/.
  list(TRANSFORM TORCH_INCLUDE_DIRS PREPEND -idirafter OUTPUT_VARIABLE cann_folders)
  get_filename_component(folder "${library}" DIRECTORY)
  get_filename_component(stem "${library}" NAME_WLE)
  set(scratch "${CMAKE_CURRENT_BINARY_DIR}/${stem}")
  # A source's own launcher, or its `main`, may call CANN. Nothing calls those, so the linker drops them.
  add_custom_command(OUTPUT "${library}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E chdir "${CMAKE_CURRENT_SOURCE_DIR}"
            "${CMAKE_COMMAND}" "-Daliases=${scratch}.aliases" "-Dfiles=${kernel_DEPENDS}" -P "${host_build_script}"
    COMMAND "${opgen_python}" -B "${OPGEN_RUNTIME}" host_kernel "${host_machines}" "${library}" ${kernel_NEEDS} --
            ${host_compiler} -x c++ -std=c++17 -O1 -ftree-vectorize -fno-trapping-math -fno-math-errno
            -shared -fPIC -fvisibility=hidden -ffunction-sections
            -DOPGEN_HOST -Dmain=opgen_unused_main "-I${host_headers_folder}" "-I${opgen_scripts}/.."
            "-I${host_headers_folder}/../support"
            ${kernel_FLAGS} ${kernel_ARGUMENTS} ${cann_folders} "-idirafter${scratch}.aliases" "${source}" -o "${library}"
            -MD -MF "${scratch}.d" -x none "${machine}" -ldl -Wl,--no-undefined,--gc-sections,-z,nodelete
    DEPENDS "${source}" opgen_machine "${machine}" ${kernel_NEEDS} ${kernel_DEPENDS} "${host_build_script}"
    ${opgen_depfile} "${scratch}.d"
    COMMENT "Compiling the kernel source ${name} for the host"
    VERBATIM)
endfunction()
