# Puts a folder of slices first on each source's include path, and has opgen keep them current.
# It runs in op_plugin/CMakeLists.txt, after opgen has set `opgen_program`.

function(opgen_add_slices)
    get_property(program GLOBAL PROPERTY OPGEN_PROGRAM)
    get_property(op_plugin GLOBAL PROPERTY OPGEN_OP_PLUGIN)
    set(slices "${CMAKE_BINARY_DIR}/opgen-slices")
    set(update "${program}" fast-rebuild slice "${slices}")

    # Also those that do not exist now, whose old slices would otherwise stay in place and be compiled.
    set(headers
        op_plugin/AclOpsInterface.h op_plugin/DvmOpsInterface.h op_plugin/OpApiInterface.h
        op_plugin/OpInterface.h op_plugin/SparseOpsInterface.h
        torch_npu/csrc/aten/CustomFunctions.h torch_npu/csrc/aten/CustomRedispatch.h
        torch_npu/csrc/aten/NPUNativeFunctions.h torch_npu/csrc/aten/NPUOpApiNativeFunctions.h)

    set(settings "")
    foreach(header IN LISTS headers)
        string(APPEND settings "header ${header}\n")
    endforeach()
    foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        string(APPEND settings "system ${folder}\n")
    endforeach()
    foreach(folder IN LISTS PYTORCH_INSTALL_DIR PYTHON_INCLUDE_DIR)
        string(APPEND settings "library ${folder}\n")
    endforeach()
    file(WRITE "${slices}/settings.txt" "${settings}")

    get_property(own_targets DIRECTORY "${CMAKE_SOURCE_DIR}" PROPERTY BUILDSYSTEM_TARGETS)
    get_property(fork_targets DIRECTORY "${op_plugin}" PROPERTY BUILDSYSTEM_TARGETS)
    set(compiled "")
    set(byproducts "")
    foreach(target IN LISTS own_targets fork_targets)
        get_target_property(type ${target} TYPE)
        if (type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$")
            continue()
        endif()
        list(APPEND compiled ${target})
        get_target_property(sources ${target} SOURCES)
        get_target_property(base ${target} SOURCE_DIR)
        list(FILTER sources INCLUDE REGEX "^[^$]*\\.(cpp|cc|cxx)$")
        foreach(source IN LISTS sources)
            get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${base}")
            file(RELATIVE_PATH folder "${CMAKE_SOURCE_DIR}" "${source}")
            string(REPLACE "../" "__/" folder "${folder}")
            set(folder "${slices}/${folder}")
            get_property(own SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY INCLUDE_DIRECTORIES)
            set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY INCLUDE_DIRECTORIES "${folder}" ${own})
            list(TRANSFORM headers PREPEND "${folder}/" OUTPUT_VARIABLE files)
            list(APPEND byproducts ${files})
            # The compiler's own list may spell these paths otherwise, as ccache's does, and ninja would not link them.
            set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS ${files})
        endforeach()
    endforeach()

    # As byproducts, the slices are looked at after this step, so ninja sees which of them it changed.
    list(REMOVE_DUPLICATES byproducts)
    add_custom_target(opgen_slices COMMAND ${update} BYPRODUCTS ${byproducts} COMMENT "Slicing headers" VERBATIM)
    foreach(target IN LISTS compiled)
        add_dependencies(${target} opgen_slices)
        # Each compile checks again: `make FILE.o` skips the step, and a source can be edited during a build.
        get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
        set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER ${update} -- ${launcher})
    endforeach()
endfunction()

if (CMAKE_VERSION VERSION_LESS 3.19)
    message(WARNING "opgen: headers are not sliced, since that needs CMake 3.19")
elseif (NOT CMAKE_EXPORT_COMPILE_COMMANDS OR NOT CMAKE_GENERATOR MATCHES "^(Ninja|Unix Makefiles)$")
    message(WARNING "opgen: headers are not sliced, since that needs compile_commands.json, and Ninja or make")
else()
    message(STATUS "opgen: slicing headers, for development only. Unset OPGEN_FAST_REBUILD to build a release")
    if (TORCH_VERSION MATCHES "\\+git")
        message(WARNING "opgen: every compile command has the git SHA, so a commit to torch_npu recompiles every "
                        "source. Set BUILD_WITHOUT_SHA=1.")
    endif()
    if (NOT CMAKE_GENERATOR STREQUAL "Ninja")
        message(WARNING "opgen: with make, adding or removing a source recompiles all the others. Install ninja.")
    endif()
    set_property(GLOBAL PROPERTY OPGEN_PROGRAM "${opgen_program}")
    set_property(GLOBAL PROPERTY OPGEN_OP_PLUGIN "${CMAKE_CURRENT_SOURCE_DIR}")
    # torch_npu's own target does not exist yet.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL opgen_add_slices)
endif()
