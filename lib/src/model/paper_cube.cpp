#include "model/paper_cube.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

constexpr std::array<std::string_view, 3> network_names{"complete", "hypercube", "bus"};

bool is_network(const Link& link) { return link.link_class == LinkClass::network; }

int ranks_per_node(const Machine& machine) {
  const auto& [links, gamma, local, origin] = machine.profile;
  if (machine.ranks_per_node > 0) return machine.ranks_per_node;
  if (!links.empty() && std::ranges::none_of(links, is_network)) return most_predicted_ranks;
  if (machine.network == Network::bus || !origin || origin->nodes == 0) return 1;
  return static_cast<int>(
      std::clamp<std::size_t>(ceil_div(origin->ranks, origin->nodes), 1, most_predicted_ranks));
}

bool measured_within_nodes(const Profile& profile, Transport transport) {
  return std::ranges::any_of(profile.links, [&](const Link& link) {
    return !is_network(link) && link.transport == transport;
  });
}

Transport transport_within_nodes(const Machine& machine) {
  const bool only_mpi = measured_within_nodes(machine.profile, Transport::mpi) &&
                        !measured_within_nodes(machine.profile, Transport::shm);
  return only_mpi ? Transport::mpi : machine.transport;
}

Placement place(const Machine& machine, int ranks) {
  if (ranks < 1 || ranks > most_predicted_ranks) {
    throw Error{fmt::format("the model covers 1 to {} ranks, not {}", most_predicted_ranks, ranks)};
  }
  if (machine.ranks_per_node < 0) {
    throw Error{fmt::format("a node cannot hold {} ranks", machine.ranks_per_node)};
  }
  if (machine.network == Network::hypercube && !is_power_of_two(ranks)) {
    throw Error{fmt::format("a hypercube has a power of two of ranks, not {}", ranks)};
  }
  if (machine.network == Network::bus && machine.ranks_per_node > 1) {
    throw Error{"a bus joins single ranks, not nodes of several"};
  }
  // A profile does not say which ranks share what, so the farthest of its links stands for a node.
  const bool measured = measured_within_nodes(machine.profile, transport_within_nodes(machine));
  const int shared = measured ? Site::several : 0;
  // An edge counts the ranks of one node that send at once, and a bus needs that count for all.
  const int per_host = machine.network == Network::bus ? ranks : ranks_per_node(machine);
  std::vector<Site> sites(ranks, Site{0, shared, shared, shared});
  for (int rank = 0; rank < ranks; ++rank) sites[rank].host = rank / per_host;
  return Placement{std::move(sites)};
}

}  // namespace

std::string_view name_of(Network network) { return network_names[static_cast<int>(network)]; }

Network network_named(std::string_view name) {
  const auto* found = std::ranges::find(network_names, name);
  if (found == network_names.end()) {
    throw Error{fmt::format("there is no network '{}'; choose from {}", name,
                            fmt::join(network_names, ", "))};
  }
  return static_cast<Network>(found - network_names.begin());
}

std::string describe(const Machine& machine) {
  const int per_node = ranks_per_node(machine);
  const std::string nodes = per_node == 1 ? "one rank to a node"
                            : per_node >= most_predicted_ranks
                                ? "all ranks linked as within a node"
                                : fmt::format("{} ranks to a node", per_node);
  return fmt::format("{} network, {}{}", name_of(machine.network), nodes,
                     machine.profile.links.empty() ? ", built-in costs" : "");
}

PaperCube::PaperCube(const Machine& machine, int ranks)
    : machine_{machine},
      placement_{place(machine, ranks)},
      model_{machine.profile, placement_, transport_within_nodes(machine)} {}

Load PaperCube::load(Operation operation, double bytes, Freedom freedom) const {
  return {{operation, &placement_, freedom}, bytes, bytes};
}

bool PaperCube::carries(const Algorithm& algorithm) const {
  return machine_.network != Network::hypercube || algorithm.cube_edges || size() <= 2;
}

Choice PaperCube::tune(const Algorithm& algorithm, const Load& load) const {
  if (machine_.network != Network::bus) return xorcube::tune(model_, algorithm, load);
  std::optional<Choice> best;
  for (const Tuning& tuning : tunings_for(algorithm, load)) {
    const Cost cost = algorithm.cost(load, tuning);
    const Choice choice{&algorithm, tuning, 1, seconds(cost)};
    if (!best || choice.seconds < best->seconds * (1 - 1e-9)) best = choice;
  }
  return *best;
}

Choice PaperCube::choose(const Load& load, std::string_view name) const {
  if (machine_.network == Network::complete) return xorcube::choose(model_, load, name);
  if (!name.empty()) {
    const Algorithm& named = *xorcube::choose(model_, load, name).algorithm;
    if (carries(named)) return tune(named, load);
    throw Error{fmt::format("the algorithm '{}' needs links that a {} lacks", name,
                            name_of(machine_.network))};
  }
  std::optional<Choice> best;
  for (const Algorithm* algorithm : algorithms_for(load.operation)) {
    if (!is_eligible(*algorithm, load) || !carries(*algorithm)) continue;
    const Choice choice = tune(*algorithm, load);
    if (!best || choice.seconds < best->seconds * (1 - 1e-9)) best = choice;
  }
  if (best) return *best;
  throw Error{fmt::format("no algorithm for {} keeps to the links of a {}", name_of(load.operation),
                          name_of(machine_.network))};
}

LinkClass PaperCube::link_class(const Edge& edge) const {
  const bool joins_nodes = machine_.network == Network::bus && ranks_per_node(machine_) == 1;
  return joins_nodes ? LinkClass::network : edge.link;
}

double PaperCube::seconds(const Traffic& traffic) const {
  if (machine_.network != Network::bus) return model_.seconds(traffic);
  return traffic.rounds * traffic.messages * traffic.edge.users *
         seconds_for(model_.link(link_class(traffic.edge)).segments, traffic.bytes);
}

double PaperCube::local_seconds(const Cost& cost) const {
  if (machine_.network != Network::bus) return model_.local_seconds(cost);
  return model_.local_seconds({.combined = cost.combined, .copied = cost.copied});
}

double PaperCube::seconds(const Cost& cost) const {
  double total = local_seconds(cost);
  for (const Traffic& traffic : cost.traffic) total += seconds(traffic);
  return total;
}

double PaperCube::collective(Operation operation, double bytes, Freedom freedom) const {
  return size() == 1 ? 0 : choose(load(operation, bytes, freedom)).seconds;
}

double PaperCube::exchange(int dimension, double bytes) const {
  return seconds(
      Traffic{.edge = placement_.flat().edge(1 << dimension), .bytes = bytes, .both_ways = true});
}

double PaperCube::sweep(double summary_bytes) const {
  // The rounds are shifts by 2^j. A hypercube has no links for those, and scans along its edges.
  if (machine_.network == Network::hypercube) return collective(Operation::exscan, summary_bytes);
  return ceil_log2(size()) * collective(Operation::shift, summary_bytes);
}

double PaperCube::local(std::string_view work, double bytes, double passes) const {
  const auto measured = machine_.profile.local.find(work);
  if (measured != machine_.profile.local.end()) return seconds_for(measured->second, bytes);
  return model_.seconds(Cost{.combined = passes * bytes});
}

}  // namespace xorcube
