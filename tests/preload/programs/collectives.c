/* Makes each of the nine calls once and checks it. The Fortran program and the Python script make
   the same calls, so any mix of them can be one job. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int right, const char* call) {
  if (right) return;
  fprintf(stderr, "wrong result of %s\n", call);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void keep_left(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((int*)right)[i] = ((int*)left)[i];
}

int main(int argc, char** argv) {
  int rank, size, one = 1, value;
  MPI_Comm comm;
  MPI_Op op;
  MPI_Init(&argc, &argv);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  int* all = malloc(size * sizeof(int));

  MPI_Barrier(comm);
  value = rank == size - 1 ? 42 : 0;
  MPI_Bcast(&value, 1, MPI_INT, size - 1, comm);
  check(value == 42, "MPI_Bcast");
  double half = 0.5;
  MPI_Allreduce(MPI_IN_PLACE, &half, 1, MPI_DOUBLE, MPI_SUM, comm);
  check(half == size / 2.0, "MPI_Allreduce");
  int own[2] = {rank % 2, rank}, best[2] = {-1, -1};
  MPI_Reduce(own, best, 1, MPI_2INT, MPI_MAXLOC, 0, comm);
  check(rank != 0 || best[1] == (size > 1), "MPI_Reduce");
  MPI_Op_create(keep_left, 0, &op);
  value = rank + 7;
  MPI_Scan(MPI_IN_PLACE, &value, 1, MPI_INT, op, comm);
  check(value == 7, "MPI_Scan");
  value = 0;
  MPI_Exscan(&one, &value, 1, MPI_INT, MPI_SUM, comm);
  check(value == rank, "MPI_Exscan");
  all[rank] = rank;
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, comm);
  check(all[size - 1] == size - 1, "MPI_Allgather");
  MPI_Reduce_scatter_block(all, &value, 1, MPI_INT, MPI_SUM, comm);
  check(value == rank * size, "MPI_Reduce_scatter_block");
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, comm);
  check(all[size - 1] == rank, "MPI_Alltoall");

  free(all);
  MPI_Op_free(&op);
  MPI_Comm_free(&comm);
  MPI_Bcast(&value, 0, MPI_INT, 0, MPI_COMM_WORLD);
  return MPI_Finalize();
}
