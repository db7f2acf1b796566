set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.1 REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(hwy 1.0.3 REQUIRED)
find_package(nlohmann_json REQUIRED)

# hwloc 2.5 or later. Its pkg-config file asks for the headers of libraries that only it needs.
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)
add_library(xorcube::hwloc UNKNOWN IMPORTED)
set_target_properties(xorcube::hwloc PROPERTIES
  IMPORTED_LOCATION ${HWLOC_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${HWLOC_INCLUDE_DIR})

# FFTW is under the GPL. Only xorcube::signal links it, and without it the transforms throw.
find_package(PkgConfig REQUIRED)
if(XORCUBE_WITH_FFTW)
  pkg_check_modules(fftw QUIET IMPORTED_TARGET fftw3>=3.3 fftw3f>=3.3)
endif()
if(XORCUBE_WITH_FFTW AND fftw_FOUND)
  set(XORCUBE_HAS_FFTW ON)
else()
  set(XORCUBE_HAS_FFTW OFF)
  message(STATUS "Building without FFTW: there will be no Fourier transforms")
endif()
