// GoogleTest on every rank: rank 0 prints the summary, and any rank prints its own failures.
#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>
#include <iostream>

namespace {

/// A rank that leaves a test early would leave the others waiting, so one failure ends the job.
class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override { test_ = &test; }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::cerr << "rank " << rank << " failed " << test_->test_suite_name() << '.' << test_->name()
              << " at " << result << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

  const testing::TestInfo* test_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  // One seed, so that RapidCheck draws the same cases on every rank.
  setenv("RC_PARAMS", "seed=1 max_success=30 noshrink=1", 0);
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new AbortOnFailure);

  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
