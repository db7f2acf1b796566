# Adds the sources of the named folders of src/ to a target.
function(xorcube_folders target)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/lib/src/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
endfunction()

# These layers are compiled without MPI on the include path, which keeps them free of it.
add_library(xorcube_serial STATIC)
xorcube_folders(xorcube_serial plot topology schedule collectives model kernels)
target_include_directories(xorcube_serial PUBLIC include src)
target_link_libraries(xorcube_serial
  PUBLIC fmt::fmt hwy::hwy hwy::hwy_contrib
  PRIVATE nlohmann_json::nlohmann_json xorcube::hwloc)

# Tests link this archive to reach what the shared library hides.
add_library(xorcube_parallel STATIC)
xorcube_folders(xorcube_parallel transport runtime array calibration)
target_link_libraries(xorcube_parallel PUBLIC xorcube_serial MPI::MPI_CXX)

add_library(xorcube SHARED $<TARGET_OBJECTS:xorcube_serial> $<TARGET_OBJECTS:xorcube_parallel>)
add_library(xorcube::xorcube ALIAS xorcube)
set_target_properties(xorcube PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(xorcube PUBLIC cxx_std_20)
target_include_directories(xorcube PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(xorcube
  PUBLIC MPI::MPI_CXX
  PRIVATE fmt::fmt hwy::hwy hwy::hwy_contrib xorcube::hwloc)
