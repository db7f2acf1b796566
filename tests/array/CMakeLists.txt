xorcube_parallel_test(array *.cpp)
