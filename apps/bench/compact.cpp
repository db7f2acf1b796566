#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include <xorcube/partition.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

namespace xorcube::bench {
namespace {

/// Each call takes its flags from another place in a long random run. Otherwise the branch
/// predictor would learn a short block's flags by heart, and they would not be random to it.
constexpr std::size_t flag_run = 1 << 19;

template <class T>
Cell measure(Cube& cube, std::string_view name, std::size_t length) {
  const auto in = random_block<T>(length, 0, 1e6, cube.rank());
  const auto coins = random_block<std::uint8_t>(length + flag_run, 0, 2, cube.size() + cube.rank());
  const auto flags_for = [&](int call) {
    return std::span{coins}.subspan(call * (length + 1) % flag_run, length);
  };
  std::vector<T> out(length);
  std::vector<T> peer_out(length);
  Kept kept;
  Kept peer_kept;

  const auto ours = [&](int call) { kept = compact(cube, in, flags_for(call), out); };
  const auto peer = [&](int call) {
    const std::uint8_t* const flags = flags_for(call).data();
    const T* const first = in.data();
    const T* end = std::copy_if(first, first + length, peer_out.data(),
                                [=](const T& value) { return flags[&value - first] != 0; });
    std::uint64_t count = peer_kept.count = end - peer_out.data();
    MPI_Exscan(&count, &peer_kept.first, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (cube.rank() == 0) peer_kept.first = 0;
  };
  const auto seconds = race({contender(ours), contender(peer)}, method_for_length(length));

  ours(0);
  peer(0);
  require_correct(cube,
                  kept.count == peer_kept.count && kept.first == peer_kept.first &&
                      std::equal(out.begin(), out.begin() + kept.count, peer_out.begin()),
                  "compact");
  return {fmt::format("half of {}", name), length * sizeof(T), "copy_if, MPI_Exscan", seconds[0],
          seconds[1]};
}

template <class T>
void measure_type(Cube& cube, std::string_view name, Results& results) {
  const std::array lengths{cached_lengths[0], cached_lengths[1], std::size_t{1'000'003},
                           memory_length};
  for (const std::size_t length : lengths) results.cells.push_back(measure<T>(cube, name, length));
  results.targets.push_back({fmt::format("{}, lowest speed-up", name),
                             worst_speedup(std::span{results.cells}.last(lengths.size())),
                             Target::Bound::at_least, 3});
}

Results run(Cube& cube) {
  Results results;
  measure_type<std::int32_t>(cube, "int32", results);
  measure_type<double>(cube, "double", results);
  return results;
}

const Registration registration{{"compact", "keeping half of an array, at random", run}};

}  // namespace
}  // namespace xorcube::bench
