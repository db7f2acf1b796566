#include "grid.hpp"

#include <algorithm>
#include <functional>

#include <xorcube/mpi_library.hpp>

namespace xorcube::bench {
namespace {

/// Small integers, whose sums are exact in any order.
double value_of(int rank, std::size_t index) {
  return static_cast<double>(rank + static_cast<int>(index & 1023U));
}

double sum_of(int ranks, std::size_t index) {
  return ranks * (value_of(0, index) + (ranks - 1) / 2.0);
}

}  // namespace

Method method_for(const Cube& cube, std::size_t bytes, std::function<void()> rewrite) {
  // An even number of calls, so that two ranks take turns as the root.
  const bool is_slow = cube.oversubscribed() || cube.size() > 16;
  if (bytes <= 1024) return {.calls_per_batch = is_slow ? 2 * std::min(cube.size(), 16) : 1000};
  const std::size_t calls = std::clamp<std::size_t>((std::size_t{2} << 20) / bytes, 1, 16);
  return {.calls_per_batch = 2 * (is_slow ? 1 : static_cast<int>(calls)),
          .prepare = std::move(rewrite)};
}

Match::Match(Cube& cube, std::string_view operation, std::size_t bytes)
    : cube_{cube}, operation_{operation}, count_{bytes / sizeof(double)} {
  const auto length = [&](std::string_view one, std::string_view other) {
    return operation == one || operation == other ? count_ * cube.size() : count_;
  };
  in_.resize(length("alltoall", "reduce_scatter"));
  out_.resize(length("alltoall", "allgather"));
  rewrite();
}

void Match::rewrite() {
  std::vector<double>& data = operation_ == "broadcast" ? out_ : in_;
  const int rank = cube_.rank();
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = value_of(rank, i);
}

Method Match::method() {
  return method_for(cube_, count_ * sizeof(double), [this] { rewrite(); });
}

/// Calls `use` with xorcube's and MPI's form of the operation, each taking the root.
template <class Use>
Contender Match::with_calls(Options options, const MpiCalls& mpi, Use use) {
  Cube* const cube = &cube_;
  const std::span<const double> in = in_;
  const std::span<double> out = out_;
  const double* const from = in.data();
  double* const to = out.data();
  const int n = static_cast<int>(count_);
  const int next = (cube->rank() + 1) % cube->size();
  const int previous = (cube->rank() + cube->size() - 1) % cube->size();
  constexpr std::plus<> sum;
  MPI_Comm world = MPI_COMM_WORLD;

  if (operation_ == "allreduce") {
    return use([=](int) { cube->allreduce(in, out, sum, options); },
               [=](int) { mpi.allreduce(from, to, n, MPI_DOUBLE, MPI_SUM, world); });
  }
  if (operation_ == "reduce") {
    return use([=](int root) { cube->reduce(in, out, sum, Root{root}, options); },
               [=](int root) { mpi.reduce(from, to, n, MPI_DOUBLE, MPI_SUM, root, world); });
  }
  if (operation_ == "broadcast") {
    return use([=](int root) { cube->broadcast(out, Root{root}, options); },
               [=](int root) { mpi.broadcast(to, n, MPI_DOUBLE, root, world); });
  }
  if (operation_ == "scan") {
    return use([=](int) { cube->scan(in, out, sum, options); },
               [=](int) { mpi.scan(from, to, n, MPI_DOUBLE, MPI_SUM, world); });
  }
  if (operation_ == "exscan") {
    // MPI has less to do here: it takes no initial value, and leaves rank 0's output alone.
    return use([=](int) { cube->exscan(in, out, 0.0, sum, options); },
               [=](int) { mpi.exscan(from, to, n, MPI_DOUBLE, MPI_SUM, world); });
  }
  if (operation_ == "shift") {
    return use([=](int) { cube->shift(in, out, 1, options); },
               [=](int) {
                 MPI_Sendrecv(from, n, MPI_DOUBLE, next, 0, to, n, MPI_DOUBLE, previous, 0, world,
                              MPI_STATUS_IGNORE);
               });
  }
  if (operation_ == "allgather") {
    return use([=](int) { cube->allgather(in, out, options); },
               [=](int) { mpi.allgather(from, n, MPI_DOUBLE, to, n, MPI_DOUBLE, world); });
  }
  if (operation_ == "alltoall") {
    return use([=](int) { cube->alltoall(in, out, options); },
               [=](int) { mpi.alltoall(from, n, MPI_DOUBLE, to, n, MPI_DOUBLE, world); });
  }
  return use([=](int) { cube->reduce_scatter(in, out, sum, options); },
             [=](int) { mpi.reduce_scatter(from, to, n, MPI_DOUBLE, MPI_SUM, world); });
}

Contender Match::ours(Options options) {
  return with_calls(options, {}, [size = cube_.size()](auto call, auto /*mpi*/) {
    return contender([=](int number) { call(number % size); });
  });
}

Contender Match::mpi(const MpiCalls& calls) {
  return with_calls({}, calls, [size = cube_.size()](auto /*ours*/, auto call) {
    return contender([=](int number) { call(number % size); });
  });
}

double Match::expected(std::size_t index, int root) const {
  const int rank = cube_.rank();
  const int size = cube_.size();
  if (operation_ == "broadcast") return value_of(root, index);
  if (operation_ == "scan") return sum_of(rank + 1, index);
  if (operation_ == "exscan") return sum_of(rank, index);
  if (operation_ == "shift") return value_of((rank + size - 1) % size, index);
  if (operation_ == "reduce_scatter") return sum_of(size, rank * count_ + index);
  if (operation_ == "allreduce" || operation_ == "reduce") return sum_of(size, index);
  const std::size_t skipped = operation_ == "alltoall" ? rank * count_ : 0;
  return value_of(static_cast<int>(index / count_), skipped + index % count_);
}

void Match::check(const Contender& contender) {
  const int root = cube_.size() - 1;
  // MPI's exscan leaves the output of rank 0 alone.
  std::ranges::fill(out_, operation_ == "exscan" && cube_.rank() == 0 ? 0 : -1);
  rewrite();
  contender(root, 1);
  bool correct = true;
  for (std::size_t i = 0; i < out_.size() && correct; ++i) correct = out_[i] == expected(i, root);
  require_correct(cube_, correct || (operation_ == "reduce" && cube_.rank() != root), operation_);
}

std::vector<Cell> time_against_mpi(Cube& cube, std::string_view operation,
                                   std::span<const std::size_t> sizes, const MpiCalls* preloaded) {
  std::vector<Cell> cells;
  for (const std::size_t bytes : sizes) {
    Match match{cube, operation, bytes};
    const Contender ours = preloaded != nullptr ? match.mpi(*preloaded) : match.ours();
    match.check(ours);
    const std::vector<double> seconds = race({ours, match.mpi()}, match.method());
    cells.push_back({std::string{operation}, bytes, mpi_library_name(), seconds[0], seconds[1]});
  }
  return cells;
}

}  // namespace xorcube::bench
