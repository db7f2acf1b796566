/* Starts one more copy of itself, without the preload, and counts the ranks of both jobs. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Comm inter, both;
  int rank, count = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_get_parent(&inter);
  const int is_child = inter != MPI_COMM_NULL;
  if (!is_child) {
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter,
                   MPI_ERRCODES_IGNORE);
  }
  MPI_Intercomm_merge(inter, is_child, &both);
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, both);
  MPI_Comm_rank(both, &rank);
  if (rank == 0) printf("%d\n", count);
  MPI_Comm_free(&both);
  MPI_Comm_disconnect(&inter);
  return MPI_Finalize();
}
