// Open MPI's Fortran bindings call the PMPI names, past the C entry points; MPICH's need nothing.
// These stand in for them, and lead every language to the same decision.
#include <mpi.h>

#ifdef OPEN_MPI

// The names are those that Fortran compilers give to MPI's.
// NOLINTBEGIN(readability-identifier-naming)

// Fortran's MPI_IN_PLACE and MPI_BOTTOM are variables, known by their addresses.
extern "C" [[gnu::weak]] int mpi_fortran_in_place_;
extern "C" [[gnu::weak]] int mpi_fortran_bottom_;

namespace {

using Integer = const MPI_Fint*;

void* buffer_of(void* address) {
  if (address == nullptr) return address;
  if (address == &mpi_fortran_in_place_) return MPI_IN_PLACE;
  return address == &mpi_fortran_bottom_ ? MPI_BOTTOM : address;
}

/// The argument is optional in mpi_f08.
void report(int status, MPI_Fint* error) {
  if (error != nullptr) *error = status;
}

void reduce(decltype(&MPI_Allreduce) call, void* in, void* out, Integer count, Integer type,
            Integer op, Integer comm, MPI_Fint* error) {
  report(call(buffer_of(in), buffer_of(out), *count, PMPI_Type_f2c(*type), PMPI_Op_f2c(*op),
              PMPI_Comm_f2c(*comm)),
         error);
}

void move(decltype(&MPI_Allgather) call, void* in, Integer in_count, Integer in_type, void* out,
          Integer count, Integer type, Integer comm, MPI_Fint* error) {
  report(call(buffer_of(in), *in_count, PMPI_Type_f2c(*in_type), buffer_of(out), *count,
              PMPI_Type_f2c(*type), PMPI_Comm_f2c(*comm)),
         error);
}

void release(decltype(&MPI_Comm_free) call, MPI_Fint* comm, MPI_Fint* error) {
  MPI_Comm handle = PMPI_Comm_f2c(*comm);
  const int status = call(&handle);
  if (status == MPI_SUCCESS) *comm = PMPI_Comm_c2f(handle);
  report(status, error);
}

}  // namespace

// Begins one function under two names. A handle of mpi_f08 is a type that holds only the integer of
// mpif.h and `use mpi`, so they pass the same arguments.
#define XORCUBE_FORTRAN(name, ...)                         \
  [[gnu::alias(#name "_")]] void name##_f08_(__VA_ARGS__); \
  void name##_(__VA_ARGS__)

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
  const int status = MPI_Intercomm_merge(PMPI_Comm_f2c(*inter), *high != 0 ? 1 : 0, &handle);
  if (status == MPI_SUCCESS) *merged = PMPI_Comm_c2f(handle);
  report(status, error);
}

XORCUBE_FORTRAN(mpi_barrier, Integer comm, MPI_Fint* error) {
  report(MPI_Barrier(PMPI_Comm_f2c(*comm)), error);
}

XORCUBE_FORTRAN(mpi_bcast, void* data, Integer count, Integer type, Integer root, Integer comm,
                MPI_Fint* error) {
  report(MPI_Bcast(buffer_of(data), *count, PMPI_Type_f2c(*type), *root, PMPI_Comm_f2c(*comm)),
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
  report(MPI_Reduce(buffer_of(in), buffer_of(out), *count, PMPI_Type_f2c(*type), PMPI_Op_f2c(*op),
                    *root, PMPI_Comm_f2c(*comm)),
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
