"""The calls of collectives.c, through mpi4py."""

import numpy as np
from mpi4py import MPI


def ints(*values):
    return np.array(values, dtype=np.intc)


def keep_left(left, right, _datatype):
    right[:] = left


comm = MPI.COMM_WORLD.Dup()
rank, size = comm.rank, comm.size

comm.Barrier()
value = ints(42 if rank == size - 1 else 0)
comm.Bcast(value, root=size - 1)
assert value[0] == 42
half = np.array([0.5])
comm.Allreduce(MPI.IN_PLACE, half)
assert half[0] == size / 2
best = ints(-1, -1)
comm.Reduce([ints(rank % 2, rank), MPI.TWOINT], [best, MPI.TWOINT], op=MPI.MAXLOC)
assert rank != 0 or best[1] == (size > 1)
op = MPI.Op.Create(keep_left)
value = ints(rank + 7)
comm.Scan(MPI.IN_PLACE, value, op=op)
assert value[0] == 7
value = ints(0)
comm.Exscan(ints(1), value)
assert value[0] == rank
everyone = ints(*[rank] * size)
comm.Allgather(MPI.IN_PLACE, everyone)
assert list(everyone) == list(range(size))
comm.Reduce_scatter_block(everyone, value)
assert value[0] == rank * size
comm.Alltoall(MPI.IN_PLACE, everyone)
assert list(everyone) == [rank] * size

op.Free()
comm.Free()
MPI.COMM_WORLD.Bcast(ints())
