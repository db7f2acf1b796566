# The one file that calls FFTW, compiled as in a build that lacks it.
xorcube_serial_test(without_fftw *.cpp ${PROJECT_SOURCE_DIR}/lib/src/signal/local_fft.cpp)
