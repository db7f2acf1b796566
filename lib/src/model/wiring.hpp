// Networks that lack a link for most pairs of ranks, and so route messages over shared ones.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <xorcube/machine.hpp>

#include "plot/svg.hpp"
#include "topology/groups.hpp"

namespace xorcube {

/// What a round asks of a network, when each sender has one message.
struct Strain {
  double hops = 0;  ///< on the longest route
  double load = 0;  ///< messages on the busiest link, in one direction

  bool operator==(const Strain&) const = default;
};

class Wiring {
 public:
  virtual ~Wiring() = default;

  /// Such as "4 × 8 mesh".
  virtual std::string name() const = 0;

  /// The ranks that a message passes, with both ends.
  virtual std::vector<int> route(int from, int to) const = 0;
  /// What routing every message would show, in a time that does not grow with the ranks. Scattered
  /// messages are taken to spread as evenly as those of all pairs do.
  virtual Strain strain(const Pairing& pairing) const = 0;
  /// The steps between neighbours in which items can meet in every dimension in turn, if the
  /// network has a better way to that than routing one dimension after another.
  virtual std::optional<int> steps_of_a_pass() const { return std::nullopt; }

  /// Where a rank is drawn, within the unit square.
  virtual plot::Point place(int rank) const = 0;
  /// Which corner of a hypercube takes this rank's place when the network is embedded in one.
  virtual int corner(int rank) const = 0;
};

/// Null for a network that routes nothing. Cube-connected cycles need a power of two of ranks.
std::unique_ptr<Wiring> wiring_of(Network network, int ranks);

}  // namespace xorcube
