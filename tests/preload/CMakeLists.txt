# Linked ahead of MPI. The transport is settled in MPI_Init, so each needs a run of its own.
xorcube_parallel_test(preload *.cpp)
target_link_libraries(test_preload PRIVATE xorcube_mpi ${CMAKE_DL_LIBS})
foreach(ranks IN LISTS XORCUBE_TEST_RANKS)
  xorcube_mpirun_test(preload.mpi.${ranks} ${ranks}
    ${CMAKE_COMMAND} -E env XORCUBE_TRANSPORT=mpi $<TARGET_FILE:test_preload>)
endforeach()

# Preloaded into programs that know nothing of it.
cmake_path(GET MPI_CXX_COMPILER PARENT_PATH mpi_bin)
xorcube_python_test(preload.programs test_programs.py
  PRELOAD=$<TARGET_FILE:xorcube_mpi> MPI_BIN=${mpi_bin})
