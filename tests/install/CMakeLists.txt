if(NOT XORCUBE_INSTALL)
  return()
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/use_package.sh ${PROJECT_BINARY_DIR})
set(environment ${mpi_environment}
  CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} CXXFLAGS=${CMAKE_CXX_FLAGS}
  MPICXX=${MPI_CXX_COMPILER} MPIEXEC=${MPIEXEC_EXECUTABLE} LIBDIR=${CMAKE_INSTALL_LIBDIR}
  WITH_APPS=$<BOOL:${XORCUBE_BUILD_APPS}> WITH_FFTW=$<BOOL:${XORCUBE_HAS_FFTW}>)
set_tests_properties(install PROPERTIES TIMEOUT 300 PROCESSORS 2 ENVIRONMENT "${environment}")

# Never built here; it only gives clang-tidy a compile command for the consumer.
add_library(consumer_for_lint OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(consumer_for_lint PRIVATE xorcube::signal xorcube::io)
