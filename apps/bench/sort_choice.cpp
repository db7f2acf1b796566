// The automatic choice of a sort, against the best of the algorithms that can be named.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include <xorcube/sort.hpp>

#include "benchmark.hpp"
#include "race.hpp"

namespace xorcube::bench {
namespace {

Results run(Cube& cube) {
  // Radix sort and, on many ranks, odd-even take far longer, and most of all to simulate.
  std::vector<Options> choices{{""}, {"bitonic"}, {"splitters"}, {"quicksort"}};
  if (cube.size() <= 16) choices.insert(choices.end(), {{"odd-even"}, {"radix"}});

  Results results;
  std::vector<Cell> against_best;
  for (const std::size_t count : {2, 64, 1024, 16'384, 131'072}) {
    std::vector<std::uint64_t> input(count);
    std::ranges::generate(input, std::mt19937_64(cube.rank()));
    std::vector<std::uint64_t> block;
    std::vector<Contender> contenders;
    contenders.reserve(choices.size());
    for (const Options options : choices) {
      contenders.push_back(contender([&, options](int) { sort(cube, block, options); }));
    }
    const std::vector<double> seconds = race(contenders, {.prepare = [&] { block = input; }});

    const std::string work = fmt::format("automatic, {} uint64", count);
    block = input;
    sort(cube, block);
    require_correct(cube, is_sorted(cube, block), work);
    std::vector<Cell> cells;
    for (std::size_t i = 1; i < choices.size(); ++i) {
      cells.push_back({work, 8 * count, std::string{choices[i].algorithm}, seconds[0], seconds[i]});
    }
    against_best.push_back(std::ranges::min(cells, {}, &Cell::peer_seconds));
    results.cells.insert(results.cells.end(), cells.begin(), cells.end());
  }
  results.targets = {{"the automatic choice, worst time over the best algorithm",
                      1 / worst_speedup(against_best), Target::Bound::at_most, 1.2}};
  return results;
}

const Registration registration{
    {"sort-choice", "The automatic choice of a sort, against each algorithm", &run}};

}  // namespace
}  // namespace xorcube::bench
