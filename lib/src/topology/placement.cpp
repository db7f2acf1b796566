#include "topology/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace xorcube {
namespace {

std::vector<int> number_nodes(const std::vector<Site>& sites) {
  std::unordered_map<std::uint64_t, int> numbers;
  std::vector<int> node_of;
  node_of.reserve(sites.size());
  for (const Site& site : sites) {
    node_of.push_back(
        numbers.try_emplace(site.host, static_cast<int>(numbers.size())).first->second);
  }
  return node_of;
}

std::vector<int> number_runs(const std::vector<Site>& sites) {
  std::vector<int> run_of(sites.size());
  for (std::size_t rank = 1; rank < sites.size(); ++rank) {
    run_of[rank] = run_of[rank - 1] + (sites[rank].host == sites[rank - 1].host ? 0 : 1);
  }
  return run_of;
}

}  // namespace

Placement::Placement(std::vector<Site> sites)
    : sites_{std::move(sites)},
      nodes_{number_nodes(sites_), sites_},
      runs_{number_runs(sites_), sites_} {
  std::vector<int> ranks(sites_.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  include_team(flat_, ranks, sites_);

  std::map<Site, double> sharing_a_binding;
  for (const Site& site : sites_) {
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
  const auto key = [&](int r) { return std::tuple{nodes_.group_of(r), sites_[r], r}; };
  int before = 0;
  for (int other = 0; other < size(); ++other) before += key(other) < key(rank) ? 1 : 0;
  return before;
}

}  // namespace xorcube
