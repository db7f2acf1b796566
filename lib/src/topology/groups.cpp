#include "topology/groups.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "topology/bits.hpp"

namespace xorcube {

Edge Tier::edge(int distance, double active) const {
  return {links[floor_log2(distance)], lanes * std::max(1.0, per_node * active)};
}

void include_team(Tier& tier, std::span<const int> ranks, std::span<const Site> sites) {
  const int size = static_cast<int>(ranks.size());
  tier.size = std::max(tier.size, size);
  tier.links.resize(ceil_log2(tier.size), LinkClass::shared_cache);
  std::unordered_map<std::uint64_t, int> on_host;
  for (int member = 0; member < size; ++member) {
    const Site& site = sites[ranks[member]];
    tier.per_node = std::max(tier.per_node, ++on_host[site.host]);
    for (int dimension = 0; (member >> dimension) != 0; ++dimension) {
      const int partner = member ^ (1 << dimension);
      if (partner > member) continue;
      tier.links[dimension] =
          std::max(tier.links[dimension], link_between(site, sites[ranks[partner]]));
    }
  }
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
  include_team(outer_, firsts, sites);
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
