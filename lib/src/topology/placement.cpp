#include "topology/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace xorcube {
namespace {

std::vector<int> number_runs(const std::vector<Site>& sites) {
  std::vector<int> run_of(sites.size());
  for (std::size_t rank = 1; rank < sites.size(); ++rank) {
    run_of[rank] = run_of[rank - 1] + (sites[rank].host == sites[rank - 1].host ? 0 : 1);
  }
  return run_of;
}

/// In the order of their first ranks. The numbers replace the names in `sites`.
std::vector<int> number_nodes(std::vector<Site>& sites) {
  std::vector<int> node_of = number_runs(sites);
  if (!std::ranges::is_sorted(sites, {}, &Site::host)) {
    std::unordered_map<std::uint64_t, int> numbers;
    std::ranges::transform(sites, node_of.begin(), [&](const Site& site) {
      return numbers.try_emplace(site.host, static_cast<int>(numbers.size())).first->second;
    });
  }
  for (std::size_t rank = 0; rank < sites.size(); ++rank) sites[rank].host = node_of[rank];
  return node_of;
}

}  // namespace

Placement::Placement(std::vector<Site> sites)
    : sites_{std::move(sites)},
      nodes_{number_nodes(sites_), sites_},
      runs_{number_runs(sites_), sites_} {
  std::vector<int> ranks(sites_.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  flat_ = tier_of(ranks, sites_);
  flat_.in_runs = runs_.count() == nodes_.count();

  std::map<Site, double> sharing_a_binding;
  for (const Site& site : sites_) {
    if (site.processors >= nodes_.inner().size) continue;  // enough for a whole node
    crowding_ = std::max(crowding_, ++sharing_a_binding[site] / site.processors);
  }
}

Placement Placement::on_hosts(const std::vector<int>& hosts) {
  std::vector<Site> sites;
  sites.reserve(hosts.size());
  for (const int host : hosts) sites.push_back({static_cast<std::uint64_t>(host), 0, 0, 0});
  return Placement{std::move(sites)};
}

int Placement::rank_by_locality(int rank) const {
  const auto key = [&](int r) { return std::pair{sites_[r], r}; };
  int before = 0;
  for (int other = 0; other < size(); ++other) before += key(other) < key(rank) ? 1 : 0;
  return before;
}

}  // namespace xorcube
