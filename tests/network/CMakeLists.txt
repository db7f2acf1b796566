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
