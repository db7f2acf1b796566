xorcube_parallel_test(runtime *.cpp)
