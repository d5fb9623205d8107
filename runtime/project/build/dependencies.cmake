# Removes the stale outputs of the current build folder, and sets these. Include it with NO_POLICY_SCOPE.
#
#   opgen_python    a Python 3, which is Python_EXECUTABLE if the project has found one
#   opgen_tracked   goes before a compiler's command, to record what the output depends on
#   opgen_depfile   the keyword before a custom command's depfile

# A parent folder's sweep has covered this one.
if(NOT opgen_tracked)
  if(Python_EXECUTABLE)
    set(opgen_python "${Python_EXECUTABLE}")
  else()
    unset(opgen_python CACHE)
    find_program(opgen_python python3 REQUIRED)
  endif()
  set(opgen_scripts "${CMAKE_CURRENT_LIST_DIR}")
  set(opgen_tracked "${opgen_python}" "${opgen_scripts}/dependencies.py" compile)
  execute_process(COMMAND "${opgen_python}" "${opgen_scripts}/dependencies.py" sweep "${CMAKE_CURRENT_BINARY_DIR}"
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Cannot tell what is out of date in ${CMAKE_CURRENT_BINARY_DIR}; the reason is above.")
  endif()
endif()

# With a depfile, a bare `ninja` or `make` notices an edited header too. CMake takes one for both from 3.20.
if(POLICY CMP0116)
  cmake_policy(SET CMP0116 NEW)
  set(opgen_depfile DEPFILE)
else()
  set(opgen_depfile BYPRODUCTS)
endif()
