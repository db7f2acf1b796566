#include "calibration/winners.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "model/paper_cube.hpp"
#include "plot/units.hpp"

namespace xorcube::calibration {
namespace {

constexpr int shortest_log2 = 3;
constexpr int longest_log2 = 24;
constexpr int labels_every = 4;

constexpr std::array operations{
    Operation::allreduce, Operation::reduce,   Operation::broadcast, Operation::scan,
    Operation::allgather, Operation::alltoall, Operation::gather,    Operation::reduce_scatter};

plot::RegionMap empty_map(Operation operation) {
  plot::RegionMap map{
      fmt::format("The algorithm chosen for {}.", name_of(operation)),
      std::string{name_of(operation)}, "ranks",
      traits_of(operation).elementwise() ? "length of the vector" : "length of a block"};
  for (int power = shortest_log2; power <= longest_log2; ++power) {
    map.columns.push_back(power % labels_every == 0 ? plot::format_bytes(1 << power) : "");
  }
  for (const Algorithm* algorithm : algorithms_for(operation)) {
    map.names.emplace_back(algorithm->name);
  }
  return map;
}

void add_row(plot::RegionMap& map, const PaperCube& cube, Operation operation) {
  map.rows.push_back(std::to_string(cube.size()));
  for (int power = shortest_log2; power <= longest_log2; ++power) {
    const Choice winner = cube.choose(cube.load(operation, 1 << power));
    const std::string_view name = winner.algorithm->name;
    map.cells.push_back(
        {static_cast<std::size_t>(std::ranges::find(map.names, name) - map.names.begin()),
         fmt::format("{} ranks, {}: {}, {}", cube.size(), plot::format_bytes(1 << power), name,
                     plot::format_seconds(winner.seconds))});
  }
}

}  // namespace

std::vector<plot::RegionMap> map_winners(const Machine& machine, int own_ranks) {
  std::set<int> sizes{2, 4, 8, 12, 16, 32, 64, 96, 128, 256, 1024, 4096};
  sizes.insert(std::clamp(own_ranks, 2, most_predicted_ranks));
  std::vector<plot::RegionMap> maps;
  maps.reserve(operations.size());
  for (const Operation operation : operations) maps.push_back(empty_map(operation));
  for (const int ranks : sizes) {
    const PaperCube cube{machine, ranks};
    for (std::size_t i = 0; i < maps.size(); ++i) add_row(maps[i], cube, operations[i]);
  }
  return maps;
}

}  // namespace xorcube::calibration
