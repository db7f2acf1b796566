find_program(SMPIRUN smpirun)
find_path(SMPI_INCLUDE_DIR smpi/mpi.h)
find_library(SIMGRID_LIBRARY simgrid)
if(NOT (SMPIRUN AND SMPI_INCLUDE_DIR AND SIMGRID_LIBRARY))
  xorcube_skipped_test(simgrid "SimGrid is not installed")
  return()
endif()

# These targets compile the same sources again, so lint need not see them.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
# SimGrid looks `main` up by name.
set(CMAKE_CXX_VISIBILITY_PRESET default)

# The real library, on SimGrid's MPI. The layers without MPI serve as they are.
get_target_property(sources xorcube_parallel SOURCES)
add_library(xorcube_simulated STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(xorcube_simulated SYSTEM PUBLIC ${SMPI_INCLUDE_DIR}/smpi)
target_compile_options(xorcube_simulated PUBLIC -O1)
target_link_libraries(xorcube_simulated PUBLIC xorcube_serial ${SIMGRID_LIBRARY})

# SimGrid loads a program as a module, once for each rank.
function(xorcube_simulated_program name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES
    PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE xorcube_simulated)
endfunction()

xorcube_simulated_program(simulated-nodes ../support/nodes_main.cpp ../support/collective_check.cpp)
foreach(shape IN ITEMS "32;1" "24;8")
  list(GET shape 0 ranks)
  list(GET shape 1 per_node)
  math(EXPR nodes "${ranks} / ${per_node}")
  add_test(NAME simgrid.${ranks}x${per_node}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/smpirun.sh ${shape} $<TARGET_FILE:simulated-nodes> ${nodes} 101)
  set_tests_properties(simgrid.${ranks}x${per_node} PROPERTIES TIMEOUT 600)
endforeach()

xorcube_simulated_program(simulated-calibration calibration_main.cpp)
add_test(NAME simgrid.calibration
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/smpirun.sh 4 2 $<TARGET_FILE:simulated-calibration>)

# xorcube-bench with the benchmarks that mean something in simulated time. Built on request.
if(XORCUBE_BUILD_APPS)
  find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
  set(sources main benchmark best_of race grid scale model calibrations known_network
    sort_choice)
  list(TRANSFORM sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/apps/bench/\\0.cpp")
  xorcube_simulated_program(simulated-bench EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(simulated-bench PRIVATE Boost::program_options nlohmann_json::nlohmann_json)
endif()
