// Placements and shapes for tests that need no real ranks.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "collectives/specification.hpp"

namespace xorcube::test {

enum class Layout : std::uint8_t { one_node, one_per_node, eight_per_node, round_robin, ragged };

inline Placement place(Layout layout, int size) {
  std::minstd_rand random(size);
  std::vector<int> hosts(size);
  for (int rank = 1; rank < size; ++rank) {
    switch (layout) {
      case Layout::one_node: break;
      case Layout::one_per_node: hosts[rank] = rank; break;
      case Layout::eight_per_node: hosts[rank] = rank / 8; break;
      case Layout::round_robin: hosts[rank] = rank % 3; break;
      case Layout::ragged:
        hosts[rank] = random() % 4 != 0 ? hosts[rank - 1] : static_cast<int>(random() % 7);
    }
  }
  return Placement::on_hosts(hosts);
}

inline Shape shape_of(const Job& job, std::size_t count, int argument) {
  if (traits_of(job.operation).elementwise()) return {job, count, {}, argument};
  return {job, 0, Blocks::of_length(count), argument};
}

/// The algorithms whose schedules follow from a shape that all ranks share.
inline std::vector<const Algorithm*> shaped_algorithms() {
  std::vector<const Algorithm*> found;
  for (const Algorithm* algorithm : all_algorithms()) {
    if (traits_of(algorithm->operation).input != Extent::any) found.push_back(algorithm);
  }
  return found;
}

inline std::string label(const Algorithm& algorithm) {
  return std::string{name_of(algorithm.operation)}.append(" ").append(algorithm.name);
}

}  // namespace xorcube::test
