# Puts a folder of slices first on each source's include path, and puts two parts in the place of each large generated
# source. opgen keeps both current. This runs in op_plugin/CMakeLists.txt, after opgen has set `opgen_program`.

# Adds to the caller's `settings` and `byproducts`.
function(opgen_split_sources)
    set(with_own_part "/csrc/aten/(RegisterNPU|Functions|(VariableType|ADInplaceOrViewType|python_functions|\
RegisterFunctionalization)_[0-9]+)\\.cpp$|/opapi/StructKernelNpuOpApi\\.cpp$")
    # Nearly all the time of a small source goes to its headers. Every op has a share in these, and they have no code
    # from the specs, so their recent parts join that of RegisterNPU.cpp.
    set(with_joint_part "/csrc/aten/Custom(Functions|Redispatch|RegisterSchema)\\.cpp$|/op_plugin/OpInterface[_0-9]*\\.cpp$")

    get_target_property(old torch_npu SOURCES)
    set(new "")
    foreach(source IN LISTS old)
        get_filename_component(name "${source}" NAME)
        set(recent "")
        if (source MATCHES "${with_own_part}")
            set(recent "recent_${name}")
        elseif (source MATCHES "${with_joint_part}" AND old MATCHES "/csrc/aten/RegisterNPU\\.cpp(;|$)")
            set(recent recent_RegisterNPU.cpp)
        endif()
        # A source with flags of its own is left alone.
        foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
            if (recent)
                get_property(own SOURCE "${source}" TARGET_DIRECTORY torch_npu PROPERTY ${property})
                if (own)
                    set(recent "")
                endif()
            endif()
        endforeach()
        if (NOT recent OR NOT IS_ABSOLUTE "${source}")
            list(APPEND new "${source}")
            continue()
        endif()
        string(APPEND settings "split ${recent} ${source}\n")
        # The parts keep the source's place, which is the order in which they register.
        set(parts "${name}")
        if (recent STREQUAL "recent_${name}")
            list(APPEND parts "${recent}")
        endif()
        list(TRANSFORM parts PREPEND "${CMAKE_BINARY_DIR}/opgen-split/")
        list(APPEND new ${parts})
        list(APPEND byproducts ${parts})
    endforeach()
    set_property(TARGET torch_npu PROPERTY SOURCES ${new})
    set(settings "${settings}" PARENT_SCOPE)
    set(byproducts "${byproducts}" PARENT_SCOPE)
endfunction()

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
        torch_npu/csrc/aten/NPUNativeFunctions.h torch_npu/csrc/aten/NPUOpApiNativeFunctions.h
        torch_npu/csrc/aten/Functions.h torch_npu/csrc/aten/VariableType.h)

    set(settings "")
    foreach(header IN LISTS headers)
        string(APPEND settings "header ${header}\n")
    endforeach()
    foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        string(APPEND settings "system ${folder}\n")
    endforeach()
    # conda keeps torch's headers outside its package.
    list(TRANSFORM TORCH_INCLUDE_DIRS REPLACE "/torch/csrc/api/include$" "" OUTPUT_VARIABLE torch_headers)
    foreach(folder IN LISTS PYTORCH_INSTALL_DIR PYTHON_INCLUDE_DIR torch_headers)
        get_filename_component(plain "${folder}" ABSOLUTE)
        string(APPEND settings "library ${folder}\nlibrary ${plain}\n")
    endforeach()
    set(byproducts "")
    if (TARGET torch_npu)
        opgen_split_sources()
    endif()
    file(WRITE "${slices}/settings.txt" "${settings}")

    get_property(own_targets DIRECTORY "${CMAKE_SOURCE_DIR}" PROPERTY BUILDSYSTEM_TARGETS)
    get_property(fork_targets DIRECTORY "${op_plugin}" PROPERTY BUILDSYSTEM_TARGETS)
    set(compiled "")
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
