find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED)

set(XORCUBE_TEST_RANKS 1 2 3 4 7 8 13 CACHE STRING "The rank counts at which parallel tests run")

# Open MPI reads these; other libraries ignore them.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_settings INTERFACE GTest::gtest GTest::gmock rapidcheck)
# Tests spend their time compiling, and the library that they call stays optimised.
target_compile_options(test_settings INTERFACE -O1)

add_library(collective_check STATIC support/collective_check.cpp)
target_link_libraries(collective_check PUBLIC test_settings xorcube_parallel)

add_library(parallel_test_main STATIC support/parallel_main.cpp)
target_link_libraries(parallel_test_main PUBLIC test_settings xorcube_parallel)

# Builds test_NAME from the given sources or patterns.
function(xorcube_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# A GoogleTest program for the layers without MPI.
function(xorcube_serial_test name)
  xorcube_test_program(${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_settings GTest::gtest_main xorcube_serial)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# Runs a command under mpirun as the test NAME.
function(xorcube_mpirun_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 300 PROCESSORS ${ranks} ENVIRONMENT "${mpi_environment}")
endfunction()

# A GoogleTest program that runs under mpirun at every rank count.
function(xorcube_parallel_test name)
  xorcube_test_program(${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE parallel_test_main)
  foreach(ranks IN LISTS XORCUBE_TEST_RANKS)
    xorcube_mpirun_test(${name}.${ranks} ${ranks} $<TARGET_FILE:test_${name}>)
  endforeach()
endfunction()

# The first python3 on the path is often not the one that the system's packages are for.
function(xorcube_has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy, pytest, scipy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Runs a pytest module as the test NAME, with any further arguments in its environment.
function(xorcube_python_test name module)
  find_program(XORCUBE_PYTHON_WITH_NUMPY python3 VALIDATOR xorcube_has_numpy REQUIRED)
  cmake_path(ABSOLUTE_PATH module)
  add_test(NAME ${name}
    COMMAND ${XORCUBE_PYTHON_WITH_NUMPY} -m pytest -q --tb=short -p no:cacheprovider ${module})
  set(environment ${mpi_environment} PYTHONDONTWRITEBYTECODE=1 MPIEXEC=${MPIEXEC_EXECUTABLE} ${ARGN})
  if(XORCUBE_BUILD_APPS)
    list(APPEND environment XORCUBE=$<TARGET_FILE:xorcube-command>)
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 PROCESSORS 8 ENVIRONMENT "${environment}")
endfunction()

# Shows among CTest's results that a test could not be built here.
function(xorcube_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

# Adds every folder beside the calling file that has tests.
function(xorcube_test_folders)
  file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(file IN LISTS folders)
    cmake_path(GET file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

xorcube_test_folders()
