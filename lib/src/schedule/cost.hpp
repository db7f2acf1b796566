// The closed-form cost of an algorithm: what happens on its critical path, in bytes.
#pragma once

#include <vector>

#include "topology/groups.hpp"

namespace xorcube {

/// Rounds in which a rank handles `messages` messages of `bytes` each.
struct Traffic {
  Edge edge;
  double bytes = 0;
  double messages = 1;
  double rounds = 1;
  bool both_ways = false;
  /// Further messages that the sender hands to the network without waiting for these to arrive.
  double overlapping = 0;
  /// The length of the buffer of which these messages are pieces, if it is known.
  double working_set = 0;
};

struct Cost {
  std::vector<Traffic> traffic;
  double combined = 0;
  double copied = 0;
  double scratch = 0;  ///< an upper bound, for any rank and transport

  void one_way(Edge edge, double bytes, double messages = 1, double rounds = 1) {
    traffic.push_back({edge, bytes, messages, rounds, false});
  }
  void exchange(Edge edge, double bytes, double messages = 1, double rounds = 1) {
    traffic.push_back({edge, bytes, messages, rounds, true});
  }

  /// One phase after another.
  Cost& operator+=(const Cost& next) {
    traffic.insert(traffic.end(), next.traffic.begin(), next.traffic.end());
    combined += next.combined;
    copied += next.copied;
    scratch += next.scratch;
    return *this;
  }
  friend Cost operator+(Cost first, const Cost& next) { return first += next; }
};

}  // namespace xorcube
