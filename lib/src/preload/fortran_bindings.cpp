// The Fortran entry points that take no buffer, which mpi_f08 needs under MPICH too.
#include "preload/fortran.hpp"

using namespace xorcube::preload;

namespace {

void release(decltype(&MPI_Comm_free) call, MPI_Fint* comm, MPI_Fint* error) {
  MPI_Comm handle = MPI_Comm_f2c(*comm);
  const int status = call(&handle);
  if (status == MPI_SUCCESS) *comm = MPI_Comm_c2f(handle);
  report(status, error);
}

}  // namespace

// The names are those that Fortran compilers give to MPI's.
// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

XORCUBE_FORTRAN(mpi_init, MPI_Fint* error) { report(MPI_Init(nullptr, nullptr), error); }

XORCUBE_FORTRAN(mpi_init_thread, Integer required, MPI_Fint* provided, MPI_Fint* error) {
  report(MPI_Init_thread(nullptr, nullptr, *required, provided), error);
}

XORCUBE_FORTRAN(mpi_comm_free, MPI_Fint* comm, MPI_Fint* error) {
  release(MPI_Comm_free, comm, error);
}

XORCUBE_FORTRAN(mpi_comm_disconnect, MPI_Fint* comm, MPI_Fint* error) {
  release(MPI_Comm_disconnect, comm, error);
}

XORCUBE_FORTRAN(mpi_intercomm_merge, Integer inter, Integer high, MPI_Fint* merged,
                MPI_Fint* error) {
  MPI_Comm handle = MPI_COMM_NULL;
  const int status = MPI_Intercomm_merge(MPI_Comm_f2c(*inter), *high != 0 ? 1 : 0, &handle);
  if (status == MPI_SUCCESS) *merged = MPI_Comm_c2f(handle);
  report(status, error);
}

XORCUBE_FORTRAN(mpi_barrier, Integer comm, MPI_Fint* error) {
  report(MPI_Barrier(MPI_Comm_f2c(*comm)), error);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
