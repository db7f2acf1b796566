if(NOT XORCUBE_BUILD_APPS)
  return()
endif()

# The first python3 on the path is often not the one that the system's packages are for.
function(xorcube_has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy, pytest, scipy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(XORCUBE_PYTHON_WITH_NUMPY python3 VALIDATOR xorcube_has_numpy REQUIRED)

set(environment ${mpi_environment} PYTHONDONTWRITEBYTECODE=1
  XORCUBE=$<TARGET_FILE:xorcube-command> MPIEXEC=${MPIEXEC_EXECUTABLE})
file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  string(REPLACE test_ apps. name ${name})
  add_test(NAME ${name}
    COMMAND ${XORCUBE_PYTHON_WITH_NUMPY} -m pytest -q --tb=short -p no:cacheprovider ${module})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 PROCESSORS 8 ENVIRONMENT "${environment}")
endforeach()

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/apps/examples/*.cpp)
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  xorcube_mpirun_test(examples.${name} 3 $<TARGET_FILE:example_${name}>)
  set_tests_properties(examples.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "built without FFTW")
endforeach()
