// Finds the keys at given places of the merge of all ranks' sorted runs, without merging them.
#pragma once

#include <cstddef>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/detail/ordering.hpp>

#include "array/sort/key_buffer.hpp"

namespace xorcube::sorting {

inline constexpr const char* contradiction =
    "the comparison is not a strict weak order on these keys; are some of them NaN?";

struct Runs {
  Cube& cube;
  const detail::Merger& order;
  KeyShape shape;
  KeySpan own;
  std::size_t total;
};

/// For each place, how many keys of this rank's run come before it; ties go by rank and position.
/// `found`, unless it is empty, gets the keys at the places. These ascend, may repeat, and are less
/// than the total. Collective.
std::vector<std::size_t> find_places(const Runs& runs, Counts places, KeySpan found = {});

}  // namespace xorcube::sorting
