xorcube_parallel_test(recurrence *.cpp)
