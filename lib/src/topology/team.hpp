#pragma once

#include <functional>

namespace xorcube {

/// Some ranks of a cube, numbered 0…size−1 and seen from member `me`. An algorithm that is written
/// for a team runs unchanged within a node, across nodes, or on every other rank.
struct Team {
  int size = 1;
  int me = 0;
  std::function<int(int)> rank_of = [](int member) { return member; };

  /// Members first, first + stride, …; `me` must be one of them.
  Team every(int stride, int first, int count) const {
    return {count, (me - first) / stride, [rank_of = rank_of, stride, first](int member) {
              return rank_of(first + member * stride);
            }};
  }

  /// The member `distance` places on, around a ring.
  int after(int distance) const { return ((me + distance) % size + size) % size; }
};

}  // namespace xorcube
