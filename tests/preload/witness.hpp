// Sees which calls reach the MPI library, by standing in front of its PMPI names.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

namespace xorcube::test {

/// On this thread. The preload's own calls count too, which it makes only for a new communicator.
long collectives_seen_by_mpi();

template <class Call>
bool is_taken(Call call) {
  const long before = collectives_seen_by_mpi();
  call();
  return collectives_seen_by_mpi() == before;
}

inline int rank_in(MPI_Comm communicator = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

inline int size_of(MPI_Comm communicator = MPI_COMM_WORLD) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

/// A committed datatype, freed with this object.
class Type {
 public:
  /// `construct` is one of MPI's constructors, and these are its arguments but the last.
  template <class... Parameters, class... Arguments>
  explicit Type(int (*construct)(Parameters...), const Arguments&... arguments) {
    construct(arguments..., &handle_);
    MPI_Type_commit(&handle_);
  }
  Type(const Type&) = delete;
  Type& operator=(const Type&) = delete;
  ~Type() { MPI_Type_free(&handle_); }

  operator MPI_Datatype() const { return handle_; }

 private:
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

}  // namespace xorcube::test

#define EXPECT_TAKEN(call) \
  EXPECT_TRUE(::xorcube::test::is_taken([&] { EXPECT_EQ(call, MPI_SUCCESS); }))
#define EXPECT_PASSED_ON(call) \
  EXPECT_FALSE(::xorcube::test::is_taken([&] { EXPECT_EQ(call, MPI_SUCCESS); }))
