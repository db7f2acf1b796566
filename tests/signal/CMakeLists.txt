# Builds the sources of the calling folder into a parallel test of xorcube::signal.
function(xorcube_signal_test name)
  xorcube_parallel_test(${name} *.cpp)
  target_link_libraries(test_${name} PRIVATE xorcube_signal_parts)
endfunction()

xorcube_test_folders()
