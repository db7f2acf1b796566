xorcube_serial_test(collectives *.cpp)
