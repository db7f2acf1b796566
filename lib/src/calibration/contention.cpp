#include "calibration/contention.hpp"

#include <algorithm>
#include <numeric>

#include "model/fit.hpp"
#include "plot/heat_map.hpp"

namespace xorcube::calibration {
namespace {

constexpr std::size_t most_calls = 7;
constexpr double seconds_per_dimension = 0.1;

double time_dimension(Cube& cube, int dimension, Buffers& buffers, std::size_t bytes) {
  cube.exchange(buffers.in(bytes), buffers.out(bytes), dimension);  // also opens the connections
  std::vector<double> times;
  std::vector<double> slowest;
  while (times.size() < most_calls && !has_settled(slowest) &&
         std::reduce(slowest.begin(), slowest.end()) < seconds_per_dimension) {
    buffers.rewrite(bytes);
    cube.barrier();
    const double start = MPI_Wtime();
    cube.exchange(buffers.in(bytes), buffers.out(bytes), dimension);
    times.push_back(seconds_since(start));
    slowest.push_back(cube.allreduce(times.back(), max));
  }
  return model::median(times);
}

void record(const Cube& cube, int dimension, const std::vector<double>& times,
            LoadedEdges& loaded) {
  const int group = loaded.times.ranks_per_group;
  auto& slowest = loaded.times.seconds.emplace_back((cube.size() + group - 1) / group);
  std::map<LinkKind, std::vector<double>> by_kind;
  for (int rank = 0; rank < cube.size(); ++rank) {
    const int partner = rank ^ (1 << dimension);
    if (partner >= cube.size()) continue;
    slowest[rank / group] = std::max(slowest[rank / group], times[rank]);
    by_kind[kind_of(cube, rank, partner)].push_back(times[rank]);
  }
  for (const auto& [kind, seconds] : by_kind) {
    LoadedEdges::Crowd& crowd = loaded.crowds[kind];
    if (seconds.size() > crowd.ranks) crowd = {seconds.size(), model::median(seconds)};
  }
}

}  // namespace

double LoadedEdges::contention_of(const Link& link) const {
  const auto crowd = crowds.find({link.link_class, link.transport});
  if (crowd == crowds.end() || crowd->second.ranks <= 2) return 1;
  const double alone = seconds_for(link.exchange_segments, static_cast<double>(times.bytes));
  return std::max(1.0, crowd->second.seconds / alone);
}

LoadedEdges load_edges(Cube& cube, std::size_t bytes) {
  constexpr int most_groups = plot::most_cells_a_side;
  LoadedEdges loaded{{bytes, (cube.size() + most_groups - 1) / most_groups}};
  Buffers buffers{cube, bytes};
  std::vector<double> times(cube.rank() == 0 ? cube.size() : 0);
  for (int dimension = 0; dimension < cube.dimensions(); ++dimension) {
    const double own = time_dimension(cube, dimension, buffers, bytes);
    cube.gather(std::span{&own, 1}, times, Root{0});
    if (cube.rank() == 0) record(cube, dimension, times, loaded);
  }
  return loaded;
}

}  // namespace xorcube::calibration
