/* Detects termination: rank 0 never tests its sends, and both ranks reduce until all have come. */
#include <mpi.h>
#include <stdio.h>

enum { messages = 5000, most_turns = 100000 };
static MPI_Request requests[messages];

int main(int argc, char** argv) {
  int rank, missing = 1, arrived = 0, data = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; rank == 0 && i < messages; ++i) {
    MPI_Isend(&data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[i]);
  }
  for (int turn = 0; missing != 0 && turn < most_turns; ++turn) {
    for (int found = rank == 1; found;) {
      MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
      if (found) MPI_Recv(&data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      arrived += found;
    }
    missing = rank == 1 ? messages - arrived : 0;
    MPI_Allreduce(MPI_IN_PLACE, &missing, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  if (missing != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  if (rank == 0) MPI_Waitall(messages, requests, MPI_STATUSES_IGNORE);
  if (rank == 0) puts("all arrived");
  return MPI_Finalize();
}
