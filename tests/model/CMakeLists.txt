xorcube_serial_test(model *.cpp)
