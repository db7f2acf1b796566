xorcube_serial_test(transport *.cpp)
target_link_libraries(test_transport PRIVATE xorcube_parallel)
