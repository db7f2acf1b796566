xorcube_parallel_test(sort *.cpp)
# g++ remarks on every over-aligned record that is passed by value.
target_compile_options(test_sort PRIVATE -Wno-psabi)
