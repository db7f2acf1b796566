file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(xorcube-bench ${sources})
target_link_libraries(xorcube-bench PRIVATE
  xorcube::signal Boost::program_options fmt::fmt hwy::hwy hwy::hwy_contrib
  nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(xorcube-bench xorcube_mpi)

# The other peers are optional. Debian builds ScaLAPACK once for each MPI library.
string(REGEX MATCH "openmpi|mpich" mpi_flavour "${MPI_CXX_LIBRARIES}")
pkg_check_modules(scalapack QUIET IMPORTED_TARGET scalapack-${mpi_flavour})
if(scalapack_FOUND)
  target_link_libraries(xorcube-bench PRIVATE PkgConfig::scalapack)
  set_source_files_properties(tridiagonal.cpp PROPERTIES COMPILE_DEFINITIONS XORCUBE_HAS_SCALAPACK)
endif()

pkg_check_modules(openblas QUIET IMPORTED_TARGET openblas)
if(openblas_FOUND)
  target_link_libraries(xorcube-bench PRIVATE PkgConfig::openblas)
  set_property(SOURCE moments.cpp APPEND PROPERTY COMPILE_DEFINITIONS XORCUBE_HAS_OPENBLAS)
endif()

# FFTW-MPI has no pkg-config file, and serves only if it was built with the MPI library in use.
if(XORCUBE_HAS_FFTW)
  find_library(FFTW_MPI_LIBRARY fftw3_mpi HINTS ${fftw_LIBRARY_DIRS})
endif()
if(XORCUBE_HAS_FFTW AND FFTW_MPI_LIBRARY)
  execute_process(COMMAND ${CMAKE_NM} -D ${FFTW_MPI_LIBRARY} OUTPUT_VARIABLE symbols ERROR_QUIET)
  string(REGEX MATCH "ompi_mpi_" peer_uses_open_mpi "${symbols}")
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
  check_cxx_symbol_exists(OPEN_MPI mpi.h we_use_open_mpi)
  if((peer_uses_open_mpi AND we_use_open_mpi) OR NOT (peer_uses_open_mpi OR we_use_open_mpi))
    target_link_libraries(xorcube-bench PRIVATE ${FFTW_MPI_LIBRARY} PkgConfig::fftw)
    set_property(SOURCE fft.cpp APPEND PROPERTY COMPILE_DEFINITIONS XORCUBE_HAS_FFTW_MPI)
  endif()
endif()
