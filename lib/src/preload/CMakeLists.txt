# One file with its own hidden copy of the runtime, so that it suits any program, also one that
# links another version of xorcube.
add_library(xorcube_mpi SHARED)
add_library(xorcube::mpi ALIAS xorcube_mpi)
xorcube_folders(xorcube_mpi preload)
set_target_properties(xorcube_mpi PROPERTIES EXPORT_NAME mpi LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(xorcube_mpi PRIVATE xorcube_parallel ${CMAKE_DL_LIBS})
target_link_options(xorcube_mpi PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed)
