#include "best_of.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

namespace xorcube::bench {
namespace {

std::vector<Cell> read_cells(const std::string& file) {
  std::ifstream stream{file};
  if (!stream) throw Error{fmt::format("{} cannot be read", file)};
  std::vector<Cell> cells;
  try {
    const auto run = nlohmann::json::parse(stream);
    for (const auto& benchmark : run.at("benchmarks")) {
      if (benchmark.at("name") != "collectives") continue;
      for (const auto& cell : benchmark.at("cells")) {
        cells.push_back({cell.at("work"), cell.at("bytes"), cell.at("peer"), cell.at("seconds"),
                         cell.at("peer_seconds")});
      }
    }
  } catch (const nlohmann::json::exception& error) {
    throw Error{fmt::format("{}: {}", file, error.what())};
  }
  if (cells.empty()) throw Error{fmt::format("{} holds no run of 'collectives'", file)};
  return cells;
}

}  // namespace

Results against_the_best(std::span<const std::string> files) {
  std::vector<Cell> best;
  for (const std::string& file : files) {
    for (const Cell& cell : read_cells(file)) {
      const auto same = std::ranges::find_if(best, [&](const Cell& other) {
        return other.work == cell.work && other.bytes == cell.bytes;
      });
      if (same == best.end()) {
        best.push_back(cell);
      } else if (cell.speedup() < same->speedup()) {
        *same = cell;
      }
    }
  }
  return {best, {{"mean", mean_speedup(best), Target::Bound::at_least, 2}}};
}

}  // namespace xorcube::bench
