#include "preload/witness.hpp"

#include <dlfcn.h>

namespace {

thread_local long seen = 0;

template <class... Arguments>
int forward(const char* name, Arguments... arguments) {
  ++seen;
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

long xorcube::test::collectives_seen_by_mpi() { return seen; }

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#define WITNESS_REDUCTION(name)                                                             \
  int name(const void* in, void* out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm) { \
    return forward(#name, in, out, n, type, op, comm);                                      \
  }
#define WITNESS_MOVE(name)                                                                   \
  int name(const void* in, int m, MPI_Datatype in_type, void* out, int n, MPI_Datatype type, \
           MPI_Comm comm) {                                                                  \
    return forward(#name, in, m, in_type, out, n, type, comm);                               \
  }

#pragma GCC visibility push(default)
extern "C" {
WITNESS_REDUCTION(PMPI_Allreduce)
WITNESS_REDUCTION(PMPI_Scan)
WITNESS_REDUCTION(PMPI_Exscan)
WITNESS_REDUCTION(PMPI_Reduce_scatter_block)
WITNESS_MOVE(PMPI_Allgather)
WITNESS_MOVE(PMPI_Alltoall)

int PMPI_Reduce(const void* in, void* out, int n, MPI_Datatype type, MPI_Op op, int root,
                MPI_Comm comm) {
  return forward("PMPI_Reduce", in, out, n, type, op, root, comm);
}
int PMPI_Bcast(void* data, int n, MPI_Datatype type, int root, MPI_Comm comm) {
  return forward("PMPI_Bcast", data, n, type, root, comm);
}
int PMPI_Barrier(MPI_Comm comm) { return forward("PMPI_Barrier", comm); }
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
