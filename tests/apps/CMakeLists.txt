if(NOT XORCUBE_BUILD_APPS)
  return()
endif()

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  string(REPLACE test_ apps. name ${name})
  xorcube_python_test(${name} ${module})
endforeach()

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/apps/examples/*.cpp)
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  xorcube_mpirun_test(examples.${name} 3 $<TARGET_FILE:example_${name}>)
  set_tests_properties(examples.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "built without FFTW")
endforeach()
xorcube_mpirun_test(examples.conjugate_gradient.preloaded 3
  ${CMAKE_COMMAND} -E env LD_PRELOAD=$<TARGET_FILE:xorcube_mpi> $<TARGET_FILE:example_conjugate_gradient>)
