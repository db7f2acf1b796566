# xorcube::io brings the shared core with it, so this program must not link the static one too.
xorcube_test_program(io *.cpp ../support/parallel_main.cpp)
target_link_libraries(test_io PRIVATE test_settings xorcube::io)
foreach(ranks IN LISTS XORCUBE_TEST_RANKS)
  xorcube_mpirun_test(io.${ranks} ${ranks} $<TARGET_FILE:test_io>)
endforeach()
