xorcube_serial_test(plot *.cpp)
