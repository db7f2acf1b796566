#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <xorcube/link.hpp>

#include "topology/site.hpp"
#include "topology/team.hpp"

namespace xorcube {

/// Who sends to whom in a round. It matters on a network that routes messages over shared links.
struct Pairing {
  enum class Kind : std::uint8_t {
    scattered,  ///< with no regular distance
    dimension,  ///< r and r XOR distance
    shift,      ///< r to r + distance, as far as there is such a member
    rotation,   ///< r to r + distance, round the end
  };

  Kind kind = Kind::scattered;
  int distance = 0;
  /// So few send, as in a tree, that the messages of different senders share no link.
  bool sparse = false;
};

/// A kind of link, and how many ranks of one node use such links at the same moment.
struct Edge {
  LinkClass link = LinkClass::network;
  double users = 1;
  Pairing pairing;

  /// With only one rank of a node at work.
  Edge alone() const { return {link, 1, pairing}; }
  Edge sparse() const { return {link, users, {pairing.kind, pairing.distance, true}}; }
};

/// What a cost formula knows of a team. It describes the worst of the teams that run side by side,
/// so that every rank computes the same cost.
struct Tier {
  int size = 1;
  std::vector<LinkClass> links;  ///< the farthest link in each dimension
  int per_node = 1;              ///< members on one node
  int lanes = 1;                 ///< teams like this one that share its nodes
  bool ragged = false;           ///< some of the teams are smaller
  bool in_runs = false;          ///< the members on a node are consecutive

  /// The edge across the dimension of `distance`, while a fraction `active` of members use theirs.
  Edge edge(int distance, double active = 1) const;
  /// For messages between any two members.
  Edge farthest(double active = 1) const;
  /// For messages to the member `distance` on, without and with those that go round the end.
  Edge shift(int distance, double active = 1) const;
  Edge rotation(int distance) const;

  Tier in_lanes(int count) const { return {size, links, per_node, lanes * count, ragged, in_runs}; }
};

/// A partition of the ranks, each part on one node, for algorithms that work first within the parts
/// and then across them.
class Groups {
 public:
  /// `group_of` numbers the groups from 0, as the sites do their hosts.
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

/// Of one team with the given ranks. The sites number their hosts from 0.
Tier tier_of(std::span<const int> ranks, std::span<const Site> sites);

}  // namespace xorcube
