// Fortran bindings that call the PMPI names go past the C entry points. The preload stands in for
// those, which leads every language to the same decision.
#pragma once

#include <mpi.h>

namespace xorcube::preload {

/// Also a handle of mpi_f08, which is a type that holds only the integer of the older bindings.
using Integer = const MPI_Fint*;

/// The argument is optional in mpi_f08.
inline void report(int status, MPI_Fint* error) {
  if (error != nullptr) *error = status;
}

}  // namespace xorcube::preload

// Begins a function under its name in mpi_f08 and, for Open MPI, in mpif.h and `use mpi` as well.
#ifdef OPEN_MPI
#define XORCUBE_FORTRAN(name, ...)                         \
  [[gnu::alias(#name "_f08_")]] void name##_(__VA_ARGS__); \
  void name##_f08_(__VA_ARGS__)
#else
#define XORCUBE_FORTRAN(name, ...) void name##_f08_(__VA_ARGS__)
#endif
