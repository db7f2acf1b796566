xorcube_parallel_test(sort *.cpp)
