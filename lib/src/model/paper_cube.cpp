#include "model/paper_cube.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

constexpr std::array<std::string_view, 7> network_names{"complete", "hypercube", "bus", "ring",
                                                        "mesh",     "torus",     "ccc"};

bool is_network(const Link& link) { return link.link_class == LinkClass::network; }

bool joins_single_ranks(Network network) {
  return network != Network::complete && network != Network::hypercube;
}

bool measured_one_node(const Profile& profile) {
  return !profile.links.empty() && std::ranges::none_of(profile.links, is_network);
}

int ranks_per_node(const Machine& machine) {
  const std::optional<Origin>& origin = machine.profile.origin;
  if (machine.ranks_per_node > 0) return machine.ranks_per_node;
  if (joins_single_ranks(machine.network)) return 1;
  if (measured_one_node(machine.profile)) return most_predicted_ranks;
  if (!origin || origin->nodes == 0) return 1;
  return static_cast<int>(
      std::clamp<std::size_t>(ceil_div(origin->ranks, origin->nodes), 1, most_predicted_ranks));
}

/// Whether a link that was measured within a node stands for those between nodes.
bool borrows_a_link(const Machine& machine) {
  return joins_single_ranks(machine.network) && machine.ranks_per_node == 0 &&
         measured_one_node(machine.profile);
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
  const std::string_view network = name_of(machine.network);
  const bool is_cubic = machine.network == Network::hypercube || machine.network == Network::ccc;
  if (is_cubic && !is_power_of_two(ranks)) {
    throw Error{fmt::format("a {} network has a power of two of ranks, not {}", network, ranks)};
  }
  if (joins_single_ranks(machine.network) && machine.ranks_per_node > 1) {
    throw Error{fmt::format("a {} network joins single ranks, not nodes of several", network)};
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

Model model_of(const Machine& machine, const Placement& placement) {
  Model model{machine.profile, placement, transport_within_nodes(machine)};
  if (!borrows_a_link(machine)) return model;
  Link link = model.link(LinkClass::node);
  link.link_class = LinkClass::network;
  link.transport = Transport::mpi;
  return {{{link}, machine.profile.gamma}, placement, Transport::mpi};
}

/// Whether the rounds cross each dimension once, with messages of one length.
bool is_one_pass(const Cost& cost, int ranks) {
  int crossed = 0;
  for (const Traffic& traffic : cost.traffic) {
    const Pairing& pairing = traffic.edge.pairing;
    if (pairing.kind != Pairing::Kind::dimension || traffic.rounds != 1) return false;
    if (traffic.bytes != cost.traffic.front().bytes) return false;
    crossed += pairing.distance;
  }
  return ranks > 1 && crossed == ranks - 1;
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
  const std::string nodes = per_node >= most_predicted_ranks || borrows_a_link(machine)
                                ? "all ranks linked as within a node"
                            : per_node == 1 ? "one rank to a node"
                                            : fmt::format("{} ranks to a node", per_node);
  return fmt::format("{} network, {}{}", name_of(machine.network), nodes,
                     machine.profile.links.empty() ? ", built-in costs" : "");
}

PaperCube::PaperCube(const Machine& machine, int ranks)
    : machine_{machine},
      placement_{place(machine, ranks)},
      model_{model_of(machine, placement_)},
      wiring_{wiring_of(machine.network, ranks)} {}

Load PaperCube::load(Operation operation, double bytes, Freedom freedom) const {
  return {{operation, &placement_, freedom}, bytes, bytes};
}

bool PaperCube::carries(const Choice& choice) const {
  if (network() == Network::hypercube) return choice.algorithm->cube_edges || size() <= 2;
  // A higher radix saves rounds, but neither hops nor load on the links.
  const bool is_binary = choice.tuning.inner_radix == 2 && choice.tuning.outer_radix == 2;
  return !wiring_ || is_binary;
}

Cost PaperCube::as_run(const Algorithm& algorithm, Cost cost) const {
  const std::optional<int> steps = wiring_ ? wiring_->steps_of_a_pass() : std::nullopt;
  if (!steps || !is_one_pass(cost, size())) return cost;
  // In a pass the items travel whole, and those of a scan hold a prefix beside the total.
  const bool scans =
      algorithm.operation == Operation::scan || algorithm.operation == Operation::exscan;
  Cost pass{.combined = cost.combined, .copied = cost.copied, .scratch = cost.scratch};
  pass.exchange(placement_.flat().edge(1), cost.traffic.front().bytes * (scans ? 2 : 1), 1, *steps);
  return seconds(pass) < seconds(cost) ? pass : cost;
}

Tariff PaperCube::tariff() const {
  return [this](const Choice& choice, const Cost& tile) -> std::optional<double> {
    if (!carries(choice)) return std::nullopt;
    return seconds(as_run(*choice.algorithm, tile));
  };
}

std::optional<Choice> PaperCube::tune(const Algorithm& algorithm, const Load& load) const {
  return xorcube::tune(tariff(), algorithm, load);
}

Choice PaperCube::choose(const Load& load, std::string_view name) const {
  if (const std::optional<Choice> choice = xorcube::choose(tariff(), load, name)) return *choice;
  if (!name.empty()) {
    throw Error{
        fmt::format("the algorithm '{}' needs links that a {} lacks", name, name_of(network()))};
  }
  throw Error{fmt::format("no algorithm for {} keeps to the links of a {}", name_of(load.operation),
                          name_of(network()))};
}

Cost PaperCube::cost(const Choice& choice, const Load& load) const {
  return as_run(*choice.algorithm, cost_of_tile(choice, load));
}

LinkClass PaperCube::link_class(const Edge& edge) const {
  return joins_single_ranks(network()) ? LinkClass::network : edge.link;
}

Strain PaperCube::strain(const Edge& edge) const {
  return wiring_ ? wiring_->strain(edge.pairing) : Strain{1, 1};
}

double PaperCube::seconds(const Traffic& traffic) const {
  const std::vector<Segment>& segments = model_.link(LinkClass::network).segments;
  if (network() == Network::bus) {
    return traffic.rounds * traffic.messages * traffic.edge.users *
           seconds_for(segments, traffic.bytes);
  }
  if (!wiring_) return model_.seconds(traffic);
  // Each further hop adds a latency, while the bytes stream at the pace of the busiest link.
  const auto [hops, load] = strain(traffic.edge);
  Traffic routed = traffic;
  routed.edge.users = load;
  return model_.seconds(routed) + traffic.rounds * (hops - 1) * segments.front().tau;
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
  // The rounds are shifts by 2^j. Where those have far to go, a scan along the edges does better.
  if (network() == Network::hypercube || wiring_) {
    return collective(Operation::exscan, summary_bytes);
  }
  Load shift = load(Operation::shift, summary_bytes);
  double total = 0;
  for (int distance = 1; distance < size(); distance *= 2) {
    shift.distance = distance;
    total += choose(shift).seconds;
  }
  return total;
}

double PaperCube::local(std::string_view work, double bytes, double passes) const {
  const auto measured = machine_.profile.local.find(work);
  if (measured != machine_.profile.local.end()) return seconds_for(measured->second, bytes);
  return model_.seconds(Cost{.combined = passes * bytes});
}

}  // namespace xorcube
