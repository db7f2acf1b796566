// The Fortran entry points that take buffers. MPICH's own call the C ones, so only Open MPI needs
// them.
#include "preload/fortran.hpp"

#ifdef OPEN_MPI

// The names are those that Fortran compilers give to MPI's.
// NOLINTBEGIN(readability-identifier-naming)

// Fortran's MPI_IN_PLACE and MPI_BOTTOM are variables, known by their addresses.
extern "C" [[gnu::weak]] int mpi_fortran_in_place_;
extern "C" [[gnu::weak]] int mpi_fortran_bottom_;

using namespace xorcube::preload;

namespace {

void* buffer_of(void* address) {
  if (address == nullptr) return address;
  if (address == &mpi_fortran_in_place_) return MPI_IN_PLACE;
  return address == &mpi_fortran_bottom_ ? MPI_BOTTOM : address;
}

void reduce(decltype(&MPI_Allreduce) call, void* in, void* out, Integer count, Integer type,
            Integer op, Integer comm, MPI_Fint* error) {
  report(call(buffer_of(in), buffer_of(out), *count, MPI_Type_f2c(*type), MPI_Op_f2c(*op),
              MPI_Comm_f2c(*comm)),
         error);
}

void move(decltype(&MPI_Allgather) call, void* in, Integer in_count, Integer in_type, void* out,
          Integer count, Integer type, Integer comm, MPI_Fint* error) {
  report(call(buffer_of(in), *in_count, MPI_Type_f2c(*in_type), buffer_of(out), *count,
              MPI_Type_f2c(*type), MPI_Comm_f2c(*comm)),
         error);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

XORCUBE_FORTRAN(mpi_bcast, void* data, Integer count, Integer type, Integer root, Integer comm,
                MPI_Fint* error) {
  report(MPI_Bcast(buffer_of(data), *count, MPI_Type_f2c(*type), *root, MPI_Comm_f2c(*comm)),
         error);
}

XORCUBE_FORTRAN(mpi_allgather, void* in, Integer in_count, Integer in_type, void* out,
                Integer count, Integer type, Integer comm, MPI_Fint* error) {
  move(MPI_Allgather, in, in_count, in_type, out, count, type, comm, error);
}

XORCUBE_FORTRAN(mpi_alltoall, void* in, Integer in_count, Integer in_type, void* out, Integer count,
                Integer type, Integer comm, MPI_Fint* error) {
  move(MPI_Alltoall, in, in_count, in_type, out, count, type, comm, error);
}

XORCUBE_FORTRAN(mpi_reduce, void* in, void* out, Integer count, Integer type, Integer op,
                Integer root, Integer comm, MPI_Fint* error) {
  report(MPI_Reduce(buffer_of(in), buffer_of(out), *count, MPI_Type_f2c(*type), MPI_Op_f2c(*op),
                    *root, MPI_Comm_f2c(*comm)),
         error);
}

XORCUBE_FORTRAN(mpi_allreduce, void* in, void* out, Integer count, Integer type, Integer op,
                Integer comm, MPI_Fint* error) {
  reduce(MPI_Allreduce, in, out, count, type, op, comm, error);
}

XORCUBE_FORTRAN(mpi_scan, void* in, void* out, Integer count, Integer type, Integer op,
                Integer comm, MPI_Fint* error) {
  reduce(MPI_Scan, in, out, count, type, op, comm, error);
}

XORCUBE_FORTRAN(mpi_exscan, void* in, void* out, Integer count, Integer type, Integer op,
                Integer comm, MPI_Fint* error) {
  reduce(MPI_Exscan, in, out, count, type, op, comm, error);
}

XORCUBE_FORTRAN(mpi_reduce_scatter_block, void* in, void* out, Integer count, Integer type,
                Integer op, Integer comm, MPI_Fint* error) {
  reduce(MPI_Reduce_scatter_block, in, out, count, type, op, comm, error);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

#endif
