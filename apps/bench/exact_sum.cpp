#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>

#include <xorcube/reduce.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

namespace xorcube::bench {
namespace {

template <class T>
Cell measure(Cube& cube, std::string_view name, std::size_t length) {
  const auto in = random_block<T>(length, -1, 2, cube.rank());
  T exact = 0;
  T plain = 0;
  const auto seconds = race({contender([&](int) { exact = exact_sum(cube, in); }),
                             contender([&](int) { plain = reduce(cube, in, T{0}, std::plus{}); })},
                            method_for_length(length));

  const long double wide = cube.allreduce(std::reduce(in.begin(), in.end(), 0.0L), std::plus{});
  require_correct(cube,
                  std::abs(exact - wide) <= 4 * std::numeric_limits<T>::epsilon() * wide &&
                      std::abs(plain - wide) <= wide / 100,
                  "exact_sum");
  return {fmt::format("exact sum of {}", name), length * sizeof(T), "plain vector sum", seconds[0],
          seconds[1]};
}

template <class T>
void measure_type(Cube& cube, std::string_view name, Results& results) {
  for (const std::size_t length : {cached_lengths.back(), memory_length, odd_memory_length}) {
    results.cells.push_back(measure<T>(cube, name, length));
  }
  results.targets.push_back({fmt::format("{} at 2^25, time over that of the plain sum", name),
                             1 / worst_speedup(std::span{results.cells}.last(2)),
                             Target::Bound::at_most, 2});
}

Results run(Cube& cube) {
  Results results;
  measure_type<float>(cube, "float", results);
  measure_type<double>(cube, "double", results);
  return results;
}

const Registration registration{{"exact-sum", "the correctly rounded sum of an array", run}};

}  // namespace
}  // namespace xorcube::bench
