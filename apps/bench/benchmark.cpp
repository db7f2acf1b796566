#include "benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace xorcube::bench {
namespace {

std::vector<Benchmark>& registry() {
  static std::vector<Benchmark> all;
  return all;
}

}  // namespace

double mean_speedup(std::span<const Cell> cells) {
  double sum = 0;
  for (const Cell& cell : cells) sum += std::log(cell.speedup());
  return std::exp(sum / static_cast<double>(cells.size()));
}

double worst_speedup(std::span<const Cell> cells) {
  return std::ranges::min_element(cells, {}, &Cell::speedup)->speedup();
}

void require_correct(Cube& cube, bool correct, std::string_view work) {
  if (!cube.allreduce(correct, std::logical_and{})) {
    throw Error{fmt::format("{} gave a wrong result", work)};
  }
}

Registration::Registration(Benchmark benchmark) {
  auto& all = registry();
  all.insert(std::ranges::upper_bound(all, benchmark.name, {}, &Benchmark::name), benchmark);
}

const std::vector<Benchmark>& benchmarks() { return registry(); }

}  // namespace xorcube::bench
