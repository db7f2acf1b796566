#include "model/model.hpp"

#include <algorithm>
#include <cstdlib>

namespace xorcube {
namespace {

constexpr double default_gamma = 3e-11;
/// What it costs to hand a processor to another rank.
constexpr double switch_seconds = 1e-6;

/// Figures typical of a server with a 100 Gbit/s network. Each is one line: a guess at where MPI
/// changes protocol would have messages cut up to dodge a step that may not be there.
Link default_link(LinkClass link_class, Transport transport) {
  if (link_class == LinkClass::network) return {.segments = {{0, 2e-6, 9e-11}}, .gap = 3e-7};
  const double distance = 1 + static_cast<int>(link_class);
  if (transport == Transport::mpi) {
    return {.segments = {{0, 5e-7 + 1e-7 * distance, 1.2e-10}}, .gap = 3e-7};
  }
  return {.segments = {{0, 8e-8 * distance, 6e-11}},
          .gap = 4e-8,
          .exchange_segments = {{0, 8e-8 * distance, 1e-10}}};
}

Link best_known(const Profile& profile, LinkClass link_class, Transport transport) {
  const auto distance = [&](const Link& link) {
    return std::abs(static_cast<int>(link.link_class) - static_cast<int>(link_class));
  };
  const Link* best = nullptr;
  for (const Link& link : profile.links) {
    const bool alike = link.transport == transport && (link.link_class == LinkClass::network) ==
                                                          (link_class == LinkClass::network);
    if (alike && (best == nullptr || distance(link) < distance(*best))) best = &link;
  }
  Link link = best != nullptr ? *best : default_link(link_class, transport);
  link.link_class = link_class;
  link.transport = transport;
  if (link.segments.empty()) link.segments = {{0, link.tau, link.mu}};
  if (link.exchange_segments.empty()) link.exchange_segments = link.segments;
  return link;
}

double mu_for(const std::vector<Segment>& segments, double bytes) {
  const auto after = std::ranges::find_if(
      segments, [&](const Segment& s) { return static_cast<double>(s.from_bytes) > bytes; });
  return after == segments.begin() ? after->mu : (after - 1)->mu;
}

}  // namespace

Model::Model(const Profile& profile, const Placement& placement, Transport within_nodes)
    : gamma_{profile.gamma > 0 ? profile.gamma : default_gamma},
      crowding_{placement.crowding()},
      processors_{placement.nodes().inner().size / crowding_} {
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const auto link_class = static_cast<LinkClass>(i);
    links_[i] = best_known(profile, link_class,
                           link_class == LinkClass::network ? Transport::mpi : within_nodes);
  }
}

// The first message of a round takes τ + μ·m. Each further one adds the gap and its bytes, and so
// do the bytes of other ranks that share the node's link.
double Model::seconds(const Traffic& traffic) const {
  const Link& used = link(traffic.edge.link);
  const auto& segments = traffic.both_ways ? used.exchange_segments : used.segments;
  const double users = traffic.edge.users;
  const double on_the_link = traffic.edge.link == LinkClass::network
                                 ? (traffic.messages + traffic.overlapping) * users
                                 : traffic.messages * (users > 2 ? used.contention : 1);
  double round = seconds_for(segments, traffic.bytes) + (traffic.messages - 1) * used.gap +
                 (on_the_link - 1) * mu_for(segments, traffic.bytes) * traffic.bytes;
  if (crowding_ > 1) {
    // Ranks take turns. One that both sends and receives needs a second turn, for the answer.
    round += (traffic.both_ways ? 2 : 1) * switch_seconds;
    round *= std::max(1.0, users / processors_);
  }
  return traffic.rounds * round;
}

double Model::seconds(const Cost& cost) const {
  double total = gamma_ * (cost.combined + cost.copied);
  for (const Traffic& traffic : cost.traffic) total += seconds(traffic);
  return total;
}

}  // namespace xorcube
