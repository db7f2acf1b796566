xorcube_test_program(nodes ../support/nodes_main.cpp)
target_link_libraries(test_nodes PRIVATE collective_check)

function(xorcube_network_test name)
  add_test(NAME network.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpirun.sh ${ARGN})
  set_tests_properties(network.${name} PROPERTIES
    TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT MPIRUN=${MPIEXEC_EXECUTABLE})
endfunction()

set(counts 1 500 20011)
xorcube_network_test(2+2 2+2 $<TARGET_FILE:test_nodes> 2 ${counts})
xorcube_network_test(3+1+2 3+1+2 $<TARGET_FILE:test_nodes> 3 ${counts})
xorcube_network_test(round-robin 3+1+2 --map-by node $<TARGET_FILE:test_nodes> 3 ${counts})
xorcube_network_test(preload 2+1+2 $<TARGET_FILE:test_preload>)

if(XORCUBE_BUILD_APPS)
  # These run in real time. The link carries 125 MB/s, and anything from 60 to 159 passes.
  set(calibrate $<TARGET_FILE:xorcube-command> calibrate)
  xorcube_network_test(limited-link --limit node1=1gbit 1+1 ${calibrate})
  xorcube_network_test(slow-host --limit node2=1gbit 1+1+1+1 ${calibrate} --all-pairs)
  set_tests_properties(network.limited-link PROPERTIES
    RUN_SERIAL ON PASS_REGULAR_EXPRESSION " ([6-9]|1[0-5])[0-9][.0-9]* MB/s")
  set_tests_properties(network.slow-host PROPERTIES
    RUN_SERIAL ON PASS_REGULAR_EXPRESSION "Slow host node2:")
endif()
