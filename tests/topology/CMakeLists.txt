xorcube_serial_test(topology *.cpp)
target_link_libraries(test_topology PRIVATE xorcube::hwloc)
