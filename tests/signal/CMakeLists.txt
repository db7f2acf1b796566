# Builds the sources of the calling folder into a parallel test of xorcube::signal.
function(xorcube_signal_test name)
  xorcube_parallel_test(${name} *.cpp)
  target_link_libraries(test_${name} PRIVATE xorcube_signal_parts)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
