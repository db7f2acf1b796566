xorcube_serial_test(kernels *.cpp)
