// The C entry points that take a count. c_bindings.cpp includes this once for each type of count.
// NOLINTBEGIN(misc-definitions-in-headers)

int XORCUBE_NAMED(MPI_Bcast)(void* data, XORCUBE_COUNT count, MPI_Datatype type, int root,
                             MPI_Comm comm) {
  return serve(
      Operation::broadcast, comm,
      [&] {
        return broadcast({data, count, type}, root, comm);
      },
      [&] { return XORCUBE_NAMED(PMPI_Bcast)(data, count, type, root, comm); });
}

int XORCUBE_NAMED(MPI_Allgather)(const void* in, XORCUBE_COUNT in_count, MPI_Datatype in_type,
                                 void* out, XORCUBE_COUNT count, MPI_Datatype type, MPI_Comm comm) {
  return serve(
      Operation::allgather, comm,
      [&] {
        return allgather({in, in_count, in_type}, {out, count, type}, comm);
      },
      [&] { return XORCUBE_NAMED(PMPI_Allgather)(in, in_count, in_type, out, count, type, comm); });
}

int XORCUBE_NAMED(MPI_Alltoall)(const void* in, XORCUBE_COUNT in_count, MPI_Datatype in_type,
                                void* out, XORCUBE_COUNT count, MPI_Datatype type, MPI_Comm comm) {
  return serve(
      Operation::alltoall, comm,
      [&] {
        return alltoall({in, in_count, in_type}, {out, count, type}, comm);
      },
      [&] { return XORCUBE_NAMED(PMPI_Alltoall)(in, in_count, in_type, out, count, type, comm); });
}

int XORCUBE_NAMED(MPI_Reduce)(const void* in, void* out, XORCUBE_COUNT count, MPI_Datatype type,
                              MPI_Op op, int root, MPI_Comm comm) {
  return serve(Operation::reduce, {in, {out, count, type}, op, root}, comm,
               [&] { return XORCUBE_NAMED(PMPI_Reduce)(in, out, count, type, op, root, comm); });
}

int XORCUBE_NAMED(MPI_Allreduce)(const void* in, void* out, XORCUBE_COUNT count, MPI_Datatype type,
                                 MPI_Op op, MPI_Comm comm) {
  return serve(Operation::allreduce, {in, {out, count, type}, op}, comm,
               [&] { return XORCUBE_NAMED(PMPI_Allreduce)(in, out, count, type, op, comm); });
}

int XORCUBE_NAMED(MPI_Scan)(const void* in, void* out, XORCUBE_COUNT count, MPI_Datatype type,
                            MPI_Op op, MPI_Comm comm) {
  return serve(Operation::scan, {in, {out, count, type}, op}, comm,
               [&] { return XORCUBE_NAMED(PMPI_Scan)(in, out, count, type, op, comm); });
}

int XORCUBE_NAMED(MPI_Exscan)(const void* in, void* out, XORCUBE_COUNT count, MPI_Datatype type,
                              MPI_Op op, MPI_Comm comm) {
  return serve(Operation::exscan, {in, {out, count, type}, op}, comm,
               [&] { return XORCUBE_NAMED(PMPI_Exscan)(in, out, count, type, op, comm); });
}

int XORCUBE_NAMED(MPI_Reduce_scatter_block)(const void* in, void* out, XORCUBE_COUNT count,
                                            MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return serve(Operation::reduce_scatter, {in, {out, count, type}, op}, comm, [&] {
    return XORCUBE_NAMED(PMPI_Reduce_scatter_block)(in, out, count, type, op, comm);
  });
}

// NOLINTEND(misc-definitions-in-headers)
#undef XORCUBE_COUNT
#undef XORCUBE_NAMED
