#include <fmt/format.h>
#include <mpi.h>

#include <cstdint>
#include <cstring>
#include <numeric>

#include <xorcube/scan.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

namespace xorcube::bench {
namespace {

/// The usual idiom: scan the block, exscan the totals, add the offset.
template <class T>
void scan_by_idiom(const std::vector<T>& in, std::vector<T>& out, MPI_Datatype type, int rank) {
  std::inclusive_scan(in.begin(), in.end(), out.begin());
  T before = 0;
  MPI_Exscan(&out.back(), &before, 1, type, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) return;
  const T offset = before;
  for (T& value : out) value += offset;
}

template <class T>
void measure(Cube& cube, std::string_view name, MPI_Datatype type, Results& results) {
  const auto race_peer = [&](std::size_t length, std::string peer, auto run_peer) {
    // Small whole numbers, so that both ways are exact and must agree.
    const auto whole = random_block<int>(length, -9, 9, cube.rank());
    const std::vector<T> in(whole.begin(), whole.end());
    std::vector<T> out(length);
    const auto ours = [&](int) { inclusive_scan(cube, in, out, std::plus{}); };
    const auto seconds = race({contender(ours), contender([&](int) { run_peer(in, out); })},
                              method_for_length(length));

    std::vector<T> expected(length);
    scan_by_idiom(in, expected, type, cube.rank());
    ours(0);
    require_correct(cube, out == expected, "inclusive_scan");
    results.cells.push_back({fmt::format("scan of {}", name), length * sizeof(T), std::move(peer),
                             seconds[0], seconds[1]});
  };

  for (const std::size_t length : cached_lengths) {
    race_peer(length, "inclusive_scan, MPI_Exscan, add",
              [&](const auto& in, auto& out) { scan_by_idiom(in, out, type, cube.rank()); });
  }
  results.targets.push_back({fmt::format("{} in cache, speed-up over the idiom", name),
                             mean_speedup(std::span{results.cells}.last(cached_lengths.size())),
                             Target::Bound::at_least, 2.5});

  for (const std::size_t length : {memory_length, odd_memory_length}) {
    race_peer(length, "memcpy", [](const auto& in, auto& out) {
      std::memcpy(out.data(), in.data(), in.size() * sizeof(T));
    });
  }
  results.targets.push_back({fmt::format("{} at 2^25, time over that of memcpy", name),
                             1 / worst_speedup(std::span{results.cells}.last(2)),
                             Target::Bound::at_most, 1.6});
}

Results run(Cube& cube) {
  Results results;
  measure<std::int32_t>(cube, "int32", MPI_INT32_T, results);
  measure<std::int64_t>(cube, "int64", MPI_INT64_T, results);
  measure<float>(cube, "float", MPI_FLOAT, results);
  measure<double>(cube, "double", MPI_DOUBLE, results);
  return results;
}

const Registration registration{{"array-scan", "prefix sums along an array", run}};

}  // namespace
}  // namespace xorcube::bench
