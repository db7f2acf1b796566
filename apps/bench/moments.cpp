#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <xorcube/moments.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"
#include "moments_peers.hpp"

#ifdef XORCUBE_HAS_OPENBLAS
#include <cblas.h>
#endif

namespace xorcube::bench {
namespace {

using signal::MomentOptions;
using signal::Partition;
using signal::Summation;

struct Job {
  std::size_t samples;
  MomentOptions options;

  std::string name() const {
    return options.max_lag ? fmt::format("order {}, {} lags of {}", options.order,
                                         *options.max_lag + 1, samples)
                           : fmt::format("order {}, all lags of {}", options.order, samples);
  }
};

/// The whole signal, and this rank's block of it.
struct Signal {
  Signal(const Cube& cube, std::size_t samples) : whole{random_block<double>(samples, -1, 1, 0)} {
    const auto start = [&](int rank) { return whole.begin() + samples * rank / cube.size(); };
    block = {start(cube.rank()), start(cube.rank() + 1)};
  }

  std::vector<double> whole;
  std::span<const double> block;
};

Contender estimating(Cube& cube, std::span<const double> block, const MomentOptions& options) {
  return contender([&cube, block, options](int) { (void)signal::moments(cube, block, options); });
}

/// The other ranks wait meanwhile.
Contender on_rank_0(const Cube& cube, Contender work) {
  return cube.rank() == 0 ? std::move(work) : contender([](int) {});
}

/// A few entries, against the defining sum.
void check(Cube& cube, const Signal& signal, const Job& job, const signal::Moments& estimates) {
  const auto last = static_cast<std::int64_t>(estimates.max_lag());
  bool right = true;
  for (std::int64_t i1 = last; i1 >= 0; i1 -= last / 5 + 1) {
    const std::int64_t i2 = i1 / 2, i3 = i1 / 3;
    const bool fourth = job.options.order == 4;
    const std::vector<double>& x = signal.whole;
    double sum = 0;
    for (std::size_t n = 0; n + i1 < x.size(); ++n) {
      sum += x[n] * x[n + i1] * x[n + i2] * (fourth ? x[n + i3] : 1);
    }
    const double found = fourth ? estimates.at(cube, {i1, i2, i3}) : estimates.at(cube, {i1, i2});
    right = right && std::abs(found - sum / static_cast<double>(x.size())) < 1e-13;
  }
  require_correct(cube, right, job.name());
}

Cell against_the_loop(Cube& cube, const Job& job) {
  const Signal signal{cube, job.samples};
  OrderRecursiveLoop loop{job.options.order, signal.whole};
  const auto seconds = race({estimating(cube, signal.block, job.options),
                             on_rank_0(cube, contender([&](int) { loop.run(); }))},
                            {});
  loop.run();
  const signal::Moments estimates = signal::moments(cube, signal.block, job.options);
  const auto close = [](double left, double right) { return std::abs(left - right) < 1e-13; };
  for (int order = 1; order <= job.options.order; ++order) {
    require_correct(cube, std::ranges::equal(estimates.gather(cube, order), loop[order], close),
                    job.name());
  }
  return {job.name(), signal.block.size_bytes(), "the serial order-recursive loop", seconds[0],
          seconds[1]};
}

Results paper(Cube& cube) {
  Results results;
  for (const Job& job : {Job{1024, {.order = 3}}, Job{256, {.order = 4}}}) {
    const Cell& cell = results.cells.emplace_back(against_the_loop(cube, job));
    results.targets.push_back({job.name(), cell.speedup(), Target::Bound::at_least, 25});
  }
  for (const Job& job : {Job{701, {.order = 3}}, Job{189, {.order = 4}}}) {
    results.cells.push_back(against_the_loop(cube, job));
  }
  return results;
}

const std::array both_partitions{
    Job{1024, {.order = 3, .partition = Partition::lags}},
    Job{256, {.order = 4, .partition = Partition::lags}},
    Job{1 << 18, {.order = 3, .max_lag = 63, .partition = Partition::samples}},
    Job{100'003, {.order = 4, .max_lag = 31, .partition = Partition::samples}}};

double multiply_adds(const Job& job) {
  return signal::count_multiply_adds(job.samples, job.options, 1).front();
}

#ifdef XORCUBE_HAS_OPENBLAS

/// On a processor newer than itself, OpenBLAS can fall back to a kernel for narrower vectors.
std::string_view better_dgemm_kernel() {
#ifdef __x86_64__
  const std::string_view kernel = openblas_get_corename();
  if (kernel == "SkylakeX" || kernel == "Cooperlake" || kernel == "SapphireRapids") return {};
  if (__builtin_cpu_supports("avx512f")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && kernel != "Haswell" && kernel != "Zen") return "Haswell";
#endif
  return {};
}

/// Every rank runs its own dgemm. The peer's time is for as many multiply-adds as are useful to us,
/// so the speed-up is the ratio of the rates. Transforms would make that count meaningless.
Results rate(Cube& cube) {
  constexpr int n = 768;
  openblas_set_num_threads(1);
  const std::vector<double> factor = random_block<double>(n * n, -1, 1, 0);
  std::vector<double> product(factor.size());
  const Contender dgemm = contender([&](int) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, factor.data(), n,
                factor.data(), n, 0, product.data(), n);
  });

  Results results;
  if (const std::string_view kernel = better_dgemm_kernel(); !kernel.empty()) {
    results.skipped.push_back(fmt::format("dgemm's best kernel: set OPENBLAS_CORETYPE={}", kernel));
  }
  for (Job job : both_partitions) {
    job.options.summation = Summation::products;
    const Signal signal{cube, job.samples};
    const auto seconds = race({estimating(cube, signal.block, job.options), dgemm}, {});
    check(cube, signal, job, signal::moments(cube, signal.block, job.options));
    const double peer_rate = std::pow(n, 3) / seconds[1];
    const Cell& cell = results.cells.emplace_back(Cell{
        job.name(), signal.block.size_bytes(),
        fmt::format("dgemm, {} kernel, {:.1f} GFLOP/s", openblas_get_corename(), 2e-9 * peer_rate),
        seconds[0], multiply_adds(job) / cube.size() / peer_rate});
    results.targets.push_back(
        {job.name() + ", part of dgemm's rate", cell.speedup(), Target::Bound::at_least, 0.6});
  }
  return results;
}

#else

Results rate(Cube&) { return {.skipped = {"dgemm: OpenBLAS was not found when this was built"}}; }

#endif

Results scaling(Cube& cube) {
  if (cube.size() == 1) return {.skipped = {"it takes two ranks or more"}};
  Cube alone{MPI_COMM_SELF};
  Results results;
  for (Job job : both_partitions) {
    job.options.partition = Partition::automatic;
    const Signal signal{cube, job.samples};
    const auto seconds = race({estimating(cube, signal.block, job.options),
                               on_rank_0(cube, estimating(alone, signal.whole, job.options))},
                              {.batches = 31});
    check(cube, signal, job, signal::moments(cube, signal.block, job.options));
    const Cell& cell = results.cells.emplace_back(
        Cell{job.name(), signal.block.size_bytes(), "one rank", seconds[0], seconds[1]});
    results.targets.push_back(
        {job.name(), cell.speedup(), Target::Bound::at_least, 0.9 * cube.size()});
  }
  return results;
}

Results balance(Cube&) {
  Results results;
  for (const Job& job : {both_partitions[0], both_partitions[1],
                         Job{1024, {.order = 4, .partition = Partition::lags}},
                         Job{1 << 22, both_partitions[2].options}}) {
    double worst = 0;
    for (int ranks = 3; ranks <= 256; ++ranks) {
      for (const double work : signal::count_multiply_adds(job.samples, job.options, ranks)) {
        worst = std::max(worst, std::abs(work * ranks / multiply_adds(job) - 1));
      }
    }
    results.targets.push_back(
        {job.name() + ", % from equal work", 100 * worst, Target::Bound::at_most, 5});
  }
  return results;
}

Results largest(Cube& cube) {
  const Job job{1024, {.order = 4}};
  const Signal signal{cube, job.samples};
  const double share = 1024.0 * 1025 * 1026 / 6 * sizeof(double) / cube.size();
  if (!cube.allreduce(reset_peak_memory(), std::logical_and{})) {
    return {.skipped = {"this system does not let a process measure its peak memory anew"}};
  }
  try {
    signal::require_room(cube, job.samples, job.options, signal::Form::packed);
  } catch (const Error& error) {
    return {.skipped = {error.what()}};
  }
  const double start = MPI_Wtime();
  const signal::Moments estimates = signal::moments(cube, signal.block, job.options);
  const double seconds = MPI_Wtime() - start;
  const double peak = cube.allreduce(peak_memory(), max);
  check(cube, signal, job, estimates);
  return {.targets = {{fmt::format("{} in {:.2f} s, a process's peak memory over its share",
                                   job.name(), seconds),
                       peak / share, Target::Bound::at_most, 1.2}}};
}

const std::array registrations{
    Registration{{"moments", "all lags, against the order-recursive loop", paper}},
    Registration{{"moments-rate", "multiply-adds on each core, against dgemm", rate}},
    Registration{{"moments-scaling", "all ranks against one", scaling}},
    Registration{{"moments-balance", "counted work, on 3 to 256 ranks", balance}},
    Registration{{"moments-memory", "order 4 for all lags of 1,024 samples", largest}}};

}  // namespace
}  // namespace xorcube::bench
