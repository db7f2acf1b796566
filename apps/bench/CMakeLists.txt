file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(xorcube-bench ${sources})
target_link_libraries(xorcube-bench PRIVATE
  xorcube::xorcube Boost::program_options fmt::fmt hwy::hwy hwy::hwy_contrib
  nlohmann_json::nlohmann_json)

# An optional peer. Debian builds it once for each MPI library.
string(REGEX MATCH "openmpi|mpich" mpi_flavour "${MPI_CXX_LIBRARIES}")
pkg_check_modules(scalapack QUIET IMPORTED_TARGET scalapack-${mpi_flavour})
if(scalapack_FOUND)
  target_link_libraries(xorcube-bench PRIVATE PkgConfig::scalapack)
  set_source_files_properties(tridiagonal.cpp PROPERTIES COMPILE_DEFINITIONS XORCUBE_HAS_SCALAPACK)
endif()
