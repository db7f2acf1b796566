xorcube_serial_test(mesh_schedules schedules.cpp)
xorcube_parallel_test(mesh *_test.cpp ../support/allocations.cpp)
# The first size at which cube-connected cycles have ranks of degree three.
xorcube_mpirun_test(mesh.32 32 $<TARGET_FILE:test_mesh> --gtest_filter=Cycles.*)
