! The calls of collectives.c, through mpif.h, or `use mpi` (-DMODULE), or mpi_f08 (-DF08).
#ifdef F08
#define HANDLE(kind) type(kind)
#define STATUS
#else
#define HANDLE(kind) integer
#define STATUS , error
#endif

program collectives
#if defined(F08)
  use mpi_f08
  implicit none
  procedure(MPI_User_function) :: keep_left
#elif defined(MODULE)
  use mpi
  implicit none
  external keep_left
#else
  implicit none
  include 'mpif.h'
  external keep_left
#endif
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Op) :: op
  HANDLE(MPI_Datatype) :: absolute
  integer :: rank, ranks, error, own(2), best(2)
  integer, volatile :: value(1)
  integer(MPI_ADDRESS_KIND) :: address(1)
  integer, allocatable :: everyone(:)
  double precision :: half(1)

  call MPI_Init(error)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm STATUS)
  call MPI_Comm_rank(comm, rank STATUS)
  call MPI_Comm_size(comm, ranks STATUS)
  allocate(everyone(0:ranks - 1))

  error = -1
  call MPI_Barrier(comm, error)
  call check(error == MPI_SUCCESS, 'MPI_Barrier')
  value = merge(42, 0, rank == ranks - 1)
  call MPI_Get_address(value, address(1) STATUS)
  call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute STATUS)
  call MPI_Type_commit(absolute STATUS)
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, ranks - 1, comm STATUS)
  call check(value(1) == 42, 'MPI_Bcast')
  half = 0.5d0
  call MPI_Allreduce(MPI_IN_PLACE, half, 1, MPI_DOUBLE_PRECISION, MPI_SUM, comm STATUS)
  call check(half(1) == ranks / 2d0, 'MPI_Allreduce')
  own = [mod(rank, 2), rank]
  best = -1
  call MPI_Reduce(own, best, 1, MPI_2INTEGER, MPI_MAXLOC, 0, comm STATUS)
  call check(rank /= 0 .or. best(2) == min(1, ranks - 1), 'MPI_Reduce')
  call MPI_Op_create(keep_left, .false., op STATUS)
  value = rank + 7
  call MPI_Scan(MPI_IN_PLACE, value, 1, MPI_INTEGER, op, comm STATUS)
  call check(value(1) == 7, 'MPI_Scan')
  value = 0
  call MPI_Exscan([1], value, 1, MPI_INTEGER, MPI_SUM, comm STATUS)
  call check(value(1) == rank, 'MPI_Exscan')
  everyone(rank) = rank
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, everyone, 1, MPI_INTEGER, comm STATUS)
  call check(everyone(ranks - 1) == ranks - 1, 'MPI_Allgather')
  call MPI_Reduce_scatter_block(everyone, value, 1, MPI_INTEGER, MPI_SUM, comm STATUS)
  call check(value(1) == rank * ranks, 'MPI_Reduce_scatter_block')
  call MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, everyone, 1, MPI_INTEGER, comm STATUS)
  call check(everyone(ranks - 1) == rank, 'MPI_Alltoall')

  call MPI_Type_free(absolute STATUS)
  call MPI_Op_free(op STATUS)
  call MPI_Comm_free(comm STATUS)
  call check(comm == MPI_COMM_NULL, 'MPI_Comm_free')
  call MPI_Bcast(value, 0, MPI_INTEGER, 0, MPI_COMM_WORLD STATUS)
  call MPI_Finalize(error)

contains

  subroutine check(right, name)
    logical, intent(in) :: right
    character(*), intent(in) :: name
    if (right) return
    print *, 'wrong result of ', name
    call MPI_Abort(MPI_COMM_WORLD, 1, error)
  end subroutine
end program

#ifdef F08
subroutine keep_left(left, right, count, datatype)
  use, intrinsic :: iso_c_binding
  use mpi_f08
  type(c_ptr), value :: left, right
  integer :: count
  type(MPI_Datatype) :: datatype
  integer, pointer :: from(:), to(:)
  call c_f_pointer(left, from, [count])
  call c_f_pointer(right, to, [count])
  to = from
end subroutine
#else
subroutine keep_left(left, right, count, datatype)
  integer :: count, datatype, left(count), right(count)
  right = left
end subroutine
#endif
