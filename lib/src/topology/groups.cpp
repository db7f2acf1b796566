#include "topology/groups.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "topology/bits.hpp"

namespace xorcube {
namespace {

/// Widens the tier's size and links to cover a team with the given ranks.
void include_team(Tier& tier, std::span<const int> ranks, std::span<const Site> sites) {
  const int size = static_cast<int>(ranks.size());
  tier.size = std::max(tier.size, size);
  tier.links.resize(ceil_log2(tier.size), LinkClass::shared_cache);
  const auto link = [&](int a, int b) { return link_between(sites[ranks[a]], sites[ranks[b]]); };

  // Two members share at least what both share with a third, so a search can stop at this.
  LinkClass farthest = LinkClass::shared_cache;
  for (int member = 1; member < size; ++member) farthest = std::max(farthest, link(0, member));

  for (int dimension = 0; dimension < ceil_log2(size); ++dimension) {
    const int bit = 1 << dimension;
    LinkClass& found = tier.links[dimension];
    for (int upper = bit; upper < size && found < farthest; upper = (upper + 1) | bit) {
      found = std::max(found, link(upper, upper ^ bit));
    }
  }
}

}  // namespace

Edge Tier::edge(int distance, double active) const {
  return {links[floor_log2(distance)],
          lanes * std::max(1.0, per_node * active),
          {Pairing::Kind::dimension, floor_power_of_two(distance)}};
}

Edge Tier::farthest(double active) const {
  return {std::ranges::max(links), edge(size - 1, active).users};
}

Edge Tier::shift(int distance, double active) const {
  Edge edge = farthest(active);
  edge.pairing = {Pairing::Kind::shift, distance};
  if (in_runs && edge.link == LinkClass::network) {
    // Only the ranks within that distance of a node's end send out of it.
    edge.users = std::min<double>(edge.users, std::min(distance, size - distance));
  }
  return edge;
}

Edge Tier::rotation(int distance) const {
  Edge edge = shift(distance);
  edge.pairing.kind = Pairing::Kind::rotation;
  return edge;
}

Tier tier_of(std::span<const int> ranks, std::span<const Site> sites) {
  Tier tier;
  include_team(tier, ranks, sites);
  std::vector<int> on_host(sites.size());
  for (const int rank : ranks) tier.per_node = std::max(tier.per_node, ++on_host[sites[rank].host]);
  return tier;
}

Groups::Groups(std::vector<int> group_of, std::span<const Site> sites)
    : group_of_{std::move(group_of)},
      position_of_(group_of_.size()),
      members_(group_of_.size()),
      starts_(std::ranges::max(group_of_) + 2) {
  const int ranks = static_cast<int>(group_of_.size());
  for (int rank = 0; rank < ranks; ++rank) position_of_[rank] = starts_[group_of_[rank] + 1]++;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (int rank = 0; rank < ranks; ++rank) {
    members_[starts_[group_of_[rank]] + position_of_[rank]] = rank;
  }

  smallest_ = ranks;
  std::vector<int> firsts;
  for (int group = 0; group < count(); ++group) {
    smallest_ = std::min(smallest_, size_of(group));
    firsts.push_back(member(group, 0));
    include_team(inner_, std::span{members_}.subspan(starts_[group], size_of(group)), sites);
  }
  outer_ = tier_of(firsts, sites);
  inner_.per_node = inner_.size;
  inner_.lanes = outer_.per_node;
  inner_.ragged = smallest_ < inner_.size;
}

Team Groups::within(int rank) const {
  const int group = group_of(rank);
  return {size_of(group), position_of(rank),
          [this, group](int position) { return member(group, position); }};
}

Team Groups::across(int rank) const {
  return {count(), group_of(rank),
          [this, position = position_of(rank)](int group) { return member(group, position); }};
}

Team Groups::leaders(int rank, int root) const {
  return {count(), group_of(rank),
          [this, root](int group) { return group == group_of(root) ? root : member(group, 0); }};
}

Team Groups::in_order(int rank) const {
  return {starts_.back(), starts_[group_of(rank)] + position_of(rank),
          [this](int index) { return members_[index]; }};
}

}  // namespace xorcube
