#pragma once

#include <vector>

#include "topology/groups.hpp"
#include "topology/site.hpp"

namespace xorcube {

/// How a cube's ranks lie on the machine. It is the same on every rank.
class Placement {
 public:
  explicit Placement(std::vector<Site> sites);

  /// Rank r on host `hosts[r]`, sharing a cache with its neighbours there.
  static Placement on_hosts(const std::vector<int>& hosts);

  int size() const { return static_cast<int>(sites_.size()); }
  LinkClass link(int a, int b) const { return link_between(sites_[a], sites_[b]); }

  const Groups& nodes() const { return nodes_; }
  /// The stretches of consecutive ranks on a node, which can be combined without reordering.
  const Groups& runs() const { return runs_; }

  Team everyone(int rank) const { return {size(), rank}; }
  const Tier& flat() const { return flat_; }

  /// Ranks per processor where they are most crowded, and at least 1.
  double crowding() const { return crowding_; }

  /// The number of `rank` in an order that keeps close ranks together.
  int rank_by_locality(int rank) const;

 private:
  std::vector<Site> sites_;
  Groups nodes_;
  Groups runs_;
  Tier flat_;
  double crowding_ = 1;
};

}  // namespace xorcube
