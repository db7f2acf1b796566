#include <malloc.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "preload/witness.hpp"

namespace xorcube::test {
namespace {

MPI_Comm split(int colour, int key = 0) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, colour, key, &part);
  return part;
}

/// Checks that a call reaches the communicator's ranks in its order, and says if it was taken.
bool works_and_is_taken(MPI_Comm communicator) {
  const int own = rank_in();
  std::vector<int> expected(size_of(communicator));
  PMPI_Allgather(&own, 1, MPI_INT, expected.data(), 1, MPI_INT, communicator);
  MPI_Barrier(communicator);
  std::vector<int> found(expected.size());
  const bool taken =
      is_taken([&] { MPI_Allgather(&own, 1, MPI_INT, found.data(), 1, MPI_INT, communicator); });
  EXPECT_EQ(found, expected);
  return taken;
}

int mapped_segments() {
  std::ifstream maps{"/proc/self/maps"};
  int count = 0;
  for (std::string line; std::getline(maps, line);) {
    count += line.find("/dev/shm/xorcube-") != std::string::npos ? 1 : 0;
  }
  return count;
}

TEST(Communicators, ARecycledHandleNeverMeetsTheRanksOfItsLastUse) {
  EXPECT_TRUE(works_and_is_taken(MPI_COMM_SELF));
  // More groups than are kept, in an order that leaves the ranks keeping different ones.
  for (int turn = 0; turn < 30; ++turn) {
    const int parts = 1 + turn * turn % 7 % 4;
    const int colour = turn % 3 == 0 ? rank_in() / parts : rank_in() % parts;
    MPI_Comm part = split(turn % 5 == 0 && rank_in() == 1 ? MPI_UNDEFINED : colour,
                          turn % 2 == 0 ? rank_in() : -rank_in());
    if (part == MPI_COMM_NULL) continue;
    EXPECT_TRUE(works_and_is_taken(part));
    MPI_Comm_free(&part);
  }
  EXPECT_LE(mapped_segments(), 1 + 8);
}

TEST(Communicators, AShortLivedOneReusesTheCubeOfTheLast) {
  for (int turn = 0; turn < 20; ++turn) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    const long before = collectives_seen_by_mpi();
    int count = 1;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, copy);
    EXPECT_EQ(count, size_of());
    EXPECT_TRUE(turn == 0 || collectives_seen_by_mpi() - before == 2);
    MPI_Comm_free(&copy);
  }
}

TEST(Communicators, PastTheLimitOnOneRankAllPassOn) {
  // Only rank 0 fills up, and with cubes that are quick to make.
  std::vector<MPI_Comm> own(rank_in() == 0 ? 70 : 0);
  for (MPI_Comm& communicator : own) MPI_Comm_dup(MPI_COMM_SELF, &communicator);
  const auto taken = std::ranges::count_if(own, works_and_is_taken);
  EXPECT_TRUE(own.empty() || (taken >= 63 && taken <= 64));
  MPI_Comm late = split(0);
  EXPECT_FALSE(works_and_is_taken(late));
  EXPECT_TRUE(works_and_is_taken(MPI_COMM_WORLD));

  for (MPI_Comm& communicator : own) MPI_Comm_free(&communicator);
  MPI_Comm_free(&late);
  late = split(0);
  EXPECT_TRUE(works_and_is_taken(late));
  MPI_Comm_free(&late);
}

TEST(Communicators, InterCommunicatorsArePassedOnAndTheirMergerIsTaken) {
  if (size_of() == 1) return;
  const int side = rank_in() % 2;
  MPI_Comm half = split(side);
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - side, 0, &inter);
  const int one = 1;
  int others = 0;
  EXPECT_PASSED_ON(MPI_Allreduce(&one, &others, 1, MPI_INT, MPI_SUM, inter));
  EXPECT_EQ(others, size_of() - size_of(half));
  MPI_Comm merged = MPI_COMM_NULL;
  MPI_Intercomm_merge(inter, side, &merged);
  EXPECT_TRUE(works_and_is_taken(merged));
  for (MPI_Comm* const made : {&merged, &inter, &half}) MPI_Comm_free(made);
}

TEST(Communicators, AnAttributeCallbackMayUseTheOneBeingFreed) {
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(
      MPI_COMM_NULL_COPY_FN,
      [](MPI_Comm dying, int, void* count, void*) {
        return MPI_Allreduce(MPI_IN_PLACE, count, 1, MPI_INT, MPI_SUM, dying);
      },
      &key, nullptr);
  for (int turn = 0; turn < 2; ++turn) {
    MPI_Comm communicator = split(0, turn == 0 ? rank_in() : -rank_in());
    int count = 1;
    // The order of the callbacks then differs between ranks.
    if (rank_in() % 2 == 0) MPI_Comm_set_attr(communicator, key, &count);
    EXPECT_TRUE(works_and_is_taken(communicator));
    if (rank_in() % 2 != 0) MPI_Comm_set_attr(communicator, key, &count);
    MPI_Comm_free(&communicator);
    EXPECT_EQ(count, size_of());
  }
  MPI_Comm_free_keyval(&key);
}

TEST(Communicators, ThreadsUseAndFreeTheirOwnAtOnce) {
  std::array<MPI_Comm, 3> parents{};
  for (MPI_Comm& parent : parents) MPI_Comm_dup(MPI_COMM_WORLD, &parent);
  const auto work = [](MPI_Comm parent, int thread) {
    for (int turn = 0; turn < 3; ++turn) {
      MPI_Comm own = MPI_COMM_NULL;
      MPI_Comm_dup(parent, &own);
      for (int call = 1; call <= 20; ++call) {
        const Type some{MPI_Type_vector, call, 1, 1 + thread, MPI_INT};
        std::vector<int> data(60, rank_in() == 0 ? thread + call : 0);
        MPI_Bcast(data.data(), 1, some, 0, own);
        int sum = data[(call - 1) * (1 + thread)];
        EXPECT_TAKEN(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, own));
        EXPECT_EQ(sum, (thread + call) * size_of());
      }
      MPI_Comm_free(&own);
    }
  };
  {
    const std::jthread first{work, parents[0], 0};
    const std::jthread second{work, parents[1], 1};
    work(parents[2], 2);
  }
  for (MPI_Comm& parent : parents) MPI_Comm_free(&parent);
}

TEST(Communicators, AFirstCallDoesNotWaitForADuplicateThatIsUnderWay) {
  MPI_Comm fresh = split(0, rank_in() % 3);
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0) MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  EXPECT_TRUE(works_and_is_taken(fresh));
  if (rank_in() != 0) MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (MPI_Comm* const made : {&copy, &fresh}) MPI_Comm_free(made);
}

TEST(Communicators, ALongCallLeavesNoMemoryBehind) {
  std::vector<int> data((2 << 20) / size_of() * size_of(), rank_in());
  const auto allocated = [] { return mallinfo2().hblkhd + mallinfo2().uordblks; };
  const std::size_t before = allocated();
  const int count = static_cast<int>(data.size()) / size_of();
  EXPECT_TAKEN(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, data.data(), count, MPI_INT, MPI_COMM_WORLD));
  EXPECT_EQ(data.back(), size_of() - 1);
  EXPECT_LT(allocated(), before + (2 << 20));
}

TEST(Communicators, TheProgramsOwnMessagesMoveDuringABarrier) {
  if (size_of() == 1) return;
  int message = rank_in() == 1 ? 42 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0) {
    MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  } else if (rank_in() == 1) {
    MPI_Ssend(&message, 1, MPI_INT, 0, 7, MPI_COMM_WORLD);
  }
  EXPECT_TAKEN(MPI_Barrier(MPI_COMM_WORLD));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(message, rank_in() < 2 ? 42 : 0);
}

/// Counts the errors raised on any communicator, and lets them return.
class InvalidArguments : public testing::Test {
 protected:
  void SetUp() override {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
  }
  void TearDown() override {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  }

  template <class... Parameters, class... Arguments>
  void expect_same_error(int (*ours)(Parameters...), int (*theirs)(Parameters...),
                         Arguments... arguments) {
    std::array<int, 2> classes{};
    raised = 0;
    MPI_Error_class(ours(arguments...), classes.data());
    EXPECT_EQ(raised, 1);
    MPI_Error_class(theirs(arguments...), &classes[1]);
    EXPECT_NE(classes[0], MPI_SUCCESS);
    EXPECT_EQ(classes[0], classes[1]);
  }

  static void count_error(MPI_Comm* /*communicator*/, int* /*code*/, ...) { ++raised; }
  static inline int raised = 0;
};

TEST_F(InvalidArguments, GetTheLibrarysOwnErrorEvenOnOneRankAlone) {
  MPI_Comm world = MPI_COMM_WORLD;
  std::vector<double> in(2 * size_of());
  std::vector<double> out(in.size());
  double* const a = in.data();
  double* const b = out.data();
  if (PMPI_Reduce(a, a, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_SELF) == MPI_SUCCESS) {
    GTEST_SKIP() << "this MPI library checks no arguments";
  }
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_DOUBLE, &uncommitted);
  MPI_Comm unused = split(0);
  if (rank_in() == 0) {
    expect_same_error(MPI_Bcast, PMPI_Bcast, a, 1, MPI_DOUBLE, size_of(), unused);
    expect_same_error(MPI_Barrier, PMPI_Barrier, MPI_COMM_NULL);
    expect_same_error(MPI_Bcast, PMPI_Bcast, a, -1, MPI_DOUBLE, 0, world);
    expect_same_error(MPI_Bcast, PMPI_Bcast, a, 1, MPI_DOUBLE, size_of(), world);
    expect_same_error(MPI_Bcast, PMPI_Bcast, a, 1, MPI_DATATYPE_NULL, 0, world);
    expect_same_error(MPI_Bcast, PMPI_Bcast, a, 1, uncommitted, 0, world);
    expect_same_error(MPI_Allreduce, PMPI_Allreduce, a, b, 1, MPI_DOUBLE, MPI_OP_NULL, world);
    expect_same_error(MPI_Allreduce, PMPI_Allreduce, a, b, 1, MPI_DOUBLE, MPI_BAND, world);
    expect_same_error(MPI_Allreduce, PMPI_Allreduce, a, a, 2, MPI_DOUBLE, MPI_SUM, world);
    expect_same_error(MPI_Scan, PMPI_Scan, a, b, 1, MPI_DOUBLE, MPI_MINLOC, world);
    expect_same_error(MPI_Scan, PMPI_Scan, a, MPI_IN_PLACE, 1, MPI_DOUBLE, MPI_SUM, world);
    expect_same_error(MPI_Reduce, PMPI_Reduce, a, a, 1, MPI_DOUBLE, MPI_SUM, 0, world);
    expect_same_error(MPI_Reduce, PMPI_Reduce, a, b, 1, MPI_DOUBLE, MPI_SUM, -3, world);
    expect_same_error(MPI_Allgather, PMPI_Allgather, a, -1, MPI_DOUBLE, b, 1, MPI_DOUBLE, world);
    expect_same_error(MPI_Alltoall, PMPI_Alltoall, a, 1, uncommitted, b, 2, MPI_DOUBLE, world);
  }
  MPI_Comm_free(&unused);
  MPI_Type_commit(&uncommitted);
  EXPECT_TAKEN(MPI_Bcast(a, 1, uncommitted, 0, world));
  MPI_Type_free(&uncommitted);
}

TEST_F(InvalidArguments, AWrongLengthRaisesAnErrorAndTheNextCommunicatorWorks) {
  if (size_of() == 1) return;
  MPI_Comm pair = split(rank_in() < 2 ? 0 : MPI_UNDEFINED);
  if (pair != MPI_COMM_NULL) {
    std::array<int, 2> data{};
    raised = 0;
    const int status = MPI_Bcast(data.data(), 2 - rank_in(), MPI_INT, 0, pair);
    EXPECT_EQ(status != MPI_SUCCESS, rank_in() == 1);
    EXPECT_EQ(raised, rank_in());
    MPI_Comm_free(&pair);
  }
  pair = split(rank_in() / 2);
  EXPECT_TRUE(works_and_is_taken(pair));
  MPI_Comm_free(&pair);
}

}  // namespace
}  // namespace xorcube::test
