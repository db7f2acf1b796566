# Tests link this archive to reach what the shared library hides.
add_library(xorcube_signal_parts STATIC)
xorcube_folders(xorcube_signal_parts signal)
target_link_libraries(xorcube_signal_parts PUBLIC xorcube_parallel)

add_library(xorcube_signal SHARED $<TARGET_OBJECTS:xorcube_signal_parts>)
add_library(xorcube::signal ALIAS xorcube_signal)
set_target_properties(xorcube_signal PROPERTIES EXPORT_NAME signal
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# The shared core comes first, so the archive supplies only the helpers that the core hides.
target_link_libraries(xorcube_signal PUBLIC xorcube::xorcube PRIVATE xorcube_parallel)

if(XORCUBE_HAS_FFTW)
  target_link_libraries(xorcube_signal_parts PUBLIC PkgConfig::fftw)
  target_link_libraries(xorcube_signal PRIVATE PkgConfig::fftw)
  set_source_files_properties(local_fft.cpp PROPERTIES COMPILE_DEFINITIONS XORCUBE_HAS_FFTW)
endif()
