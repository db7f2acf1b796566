#pragma once

#include <span>
#include <vector>

#include <xorcube/link.hpp>

#include "topology/site.hpp"
#include "topology/team.hpp"

namespace xorcube {

/// A kind of link, and how many ranks of one node use such links at the same moment.
struct Edge {
  LinkClass link = LinkClass::network;
  double users = 1;
};

/// What a cost formula knows of a team. It describes the worst of the teams that run side by side,
/// so that every rank computes the same cost.
struct Tier {
  int size = 1;
  std::vector<LinkClass> links;  ///< the farthest link in each dimension
  int per_node = 1;              ///< members on one node
  int lanes = 1;                 ///< teams like this one that share its nodes
  bool ragged = false;           ///< some of the teams are smaller

  /// The edge between members `distance` apart, while a fraction `active` of them use theirs.
  Edge edge(int distance, double active = 1) const;
  Edge farthest(double active = 1) const { return edge(size - 1, active); }
  Tier in_lanes(int count) const { return {size, links, per_node, lanes * count, ragged}; }
};

/// A partition of the ranks, each part on one node, for algorithms that work first within the parts
/// and then across them.
class Groups {
 public:
  /// `group_of` numbers the groups from 0.
  Groups(std::vector<int> group_of, std::span<const Site> sites);

  int count() const { return static_cast<int>(starts_.size()) - 1; }
  int size_of(int group) const { return starts_[group + 1] - starts_[group]; }
  int smallest() const { return smallest_; }
  int group_of(int rank) const { return group_of_[rank]; }
  int position_of(int rank) const { return position_of_[rank]; }
  int member(int group, int position) const { return members_[starts_[group] + position]; }

  Team within(int rank) const;
  /// The members at the position of `rank` in every group.
  Team across(int rank) const;
  /// The first member of every group, except that `root` leads its own.
  Team leaders(int rank, int root) const;
  int leader_position(int rank, int root) const {
    return group_of(rank) == group_of(root) ? position_of(root) : 0;
  }
  /// All ranks, group by group.
  Team in_order(int rank) const;

  const Tier& inner() const { return inner_; }
  const Tier& outer() const { return outer_; }

 private:
  std::vector<int> group_of_;
  std::vector<int> position_of_;
  std::vector<int> members_;
  std::vector<int> starts_;
  int smallest_ = 0;
  Tier inner_;
  Tier outer_;
};

/// Widens `tier` to cover a team with the given ranks.
void include_team(Tier& tier, std::span<const int> ranks, std::span<const Site> sites);

}  // namespace xorcube
