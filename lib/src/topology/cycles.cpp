#include "topology/cycles.hpp"

#include <cstdlib>

#include "topology/ring.hpp"

namespace xorcube {

CubeConnectedCycles::CubeConnectedCycles(int dimensions) : dimensions_{dimensions} {
  while (cycle_length() < lateral_dimensions()) ++cycle_dimensions_;
}

int CubeConnectedCycles::rank_at(int cycle, int position) const {
  return cycle * cycle_length() + gray(wrapped(position, cycle_length()));
}

std::optional<int> CubeConnectedCycles::lateral(int rank) const {
  if (position_of(rank) >= lateral_dimensions()) return std::nullopt;
  return rank ^ (cycle_length() << position_of(rank));
}

bool CubeConnectedCycles::is_edge(int a, int b) const {
  return a != b && (b == along_cycle(a, 1) || b == along_cycle(a, -1) || b == lateral(a));
}

std::vector<std::pair<int, int>> CubeConnectedCycles::edges() const {
  std::vector<std::pair<int, int>> pairs;
  for (int rank = 0; rank < size(); ++rank) {
    for (int bit = 1; bit < size(); bit *= 2) {
      if ((rank & bit) == 0 && is_edge(rank, rank + bit)) pairs.emplace_back(rank, rank + bit);
    }
  }
  return pairs;
}

std::vector<int> CubeConnectedCycles::route(int from, int to) const {
  std::vector<int> forward = route_one_way(from, to, 1);
  std::vector<int> backward = route_one_way(from, to, -1);
  return backward.size() < forward.size() ? std::move(backward) : std::move(forward);
}

std::vector<int> CubeConnectedCycles::route_one_way(int from, int to, int way) const {
  std::vector<int> path{from};
  while (const int wrong = cycle_of(path.back()) ^ cycle_of(to)) {
    const int here = path.back();
    path.push_back((wrong >> position_of(here)) % 2 != 0 ? *lateral(here) : along_cycle(here, way));
  }
  const int rest = shorter_way_round(position_of(to) - position_of(path.back()), cycle_length());
  for (int hop = 0; hop < std::abs(rest); ++hop) {
    path.push_back(along_cycle(path.back(), rest > 0 ? 1 : -1));
  }
  return path;
}

}  // namespace xorcube
