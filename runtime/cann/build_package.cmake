# Builds the project in `source` for one `soc`, installs the result under `work`, and copies it to `package`.
# It starts from nothing, since CANN's build does not notice every change to a source.

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR
      "The operators were not built for ${soc}; the reason is above. If it is in a kernel or a tiling function, mend "
      "that in the spec folder's kernels/, and run `opgen generate`.")
  endif()
endfunction()

file(REMOVE_RECURSE "${work}" "${package}")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
# CANN's rules call $(MAKE).
run("${CMAKE_COMMAND}" -S "${source}" -B "${work}/build" -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release -DASCEND_COMPUTE_UNIT=${soc})
foreach(target binary package)
  run("${CMAKE_COMMAND}" --build "${work}/build" --parallel ${cores} --target ${target})
endforeach()

# Its name has the operating system's in it.
file(GLOB built "${work}/build/custom_opp_*.run")
run(bash "${built}" --quiet "--install-path=${work}/installed")
configure_file("${built}" "${package}" COPYONLY)
