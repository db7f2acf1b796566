#include "model/model.hpp"

#include <algorithm>
#include <cstdlib>

namespace xorcube {
namespace {

constexpr double default_gamma = 3e-11;
/// What it costs to hand a processor to another rank.
constexpr double switch_seconds = 1e-6;
/// What is left of γ when a message is combined straight out of shared memory, in place of the
/// receiver's copy and while the sender writes on.
constexpr double streamed_share = 0.25;
/// From this length on, MPI libraries let a send wait for its receiver.
constexpr double unbuffered_bytes = 64 << 10;
/// From this length on, it is caches and not protocols that bend a link's curve.
constexpr double uncached_bytes = 1 << 20;

/// Figures typical of a server with a 100 Gbit/s network. Each is one line: a guess at where MPI
/// changes protocol would have messages cut up to dodge a step that may not be there.
Link default_link(LinkClass link_class, Transport transport) {
  if (link_class == LinkClass::network) return {.segments = {{0, 2e-6, 9e-11}}, .gap = 3e-7};
  const double distance = 1 + static_cast<int>(link_class);
  if (transport == Transport::mpi) {
    const double tau = 5e-7 + 1e-7 * distance;
    return {.segments = {{0, tau, 1.2e-10}}, .gap = 3e-7, .exchange_segments = {{0, tau, 1.8e-10}}};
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
  // Between ranks that shared cores, it measured the taking of turns, which is priced apart.
  if (profile.origin && profile.origin->shared_cores) link.contention = 1;
  if (link.segments.empty()) link.segments = {{0, link.tau, link.mu}};
  if (link.exchange_segments.empty()) link.exchange_segments = link.segments;
  return link;
}

/// What the bytes of a further message cost. On a network that is their time on the wire. Within a
/// node the rank itself copies them, so it is all of the time that depends on their number.
double seconds_in_transit(const std::vector<Segment>& segments, double bytes, LinkClass link) {
  if (link != LinkClass::network) {
    return std::max(0.0, seconds_for(segments, bytes) - segments.front().tau);
  }
  const auto after = std::ranges::find_if(
      segments, [&](const Segment& s) { return static_cast<double>(s.from_bytes) > bytes; });
  return (after == segments.begin() ? after->mu : (after - 1)->mu) * bytes;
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
  double first = seconds_for(segments, traffic.bytes);
  double further = seconds_in_transit(segments, traffic.bytes, used.link_class);
  double on_the_link = traffic.messages;

  if (used.link_class == LinkClass::network) {
    const bool overlaps = traffic.bytes < unbuffered_bytes && used.gap < segments.front().tau;
    on_the_link = (traffic.messages + (overlaps ? traffic.overlapping : 0)) * users;
  } else {
    if (users > 2) on_the_link *= used.contention;
    if (const double whole = traffic.working_set; whole >= uncached_bytes) {
      // Cutting a buffer into pieces does not make it fit a cache.
      const double least =
          seconds_in_transit(segments, whole, used.link_class) * traffic.bytes / whole;
      first = std::max(first, segments.front().tau + least);
      further = std::max(further, least);
    }
  }

  double round = first + (traffic.messages - 1) * used.gap + (on_the_link - 1) * further;
  if (crowding_ > 1) {
    // Ranks take turns. One that both sends and receives needs a second turn, for the answer.
    round += (traffic.both_ways ? 2 : 1) * switch_seconds;
    round *= std::max(1.0, users / processors_);
  }
  return traffic.rounds * round;
}

double Model::local_seconds(const Cost& cost) const {
  double streamed = 0;
  for (const Traffic& traffic : cost.traffic) {
    // Operands that arrive together, or over a series of rounds, wait in scratch for their turn.
    const bool alone = traffic.messages == 1 && traffic.rounds == 1;
    if (alone && link(traffic.edge.link).transport == Transport::shm && crowding_ == 1) {
      streamed += traffic.bytes;
    }
  }
  const double spared = (1 - streamed_share) * std::min(streamed, cost.combined);
  return gamma_ * (cost.combined - spared + cost.copied);
}

double Model::seconds(const Cost& cost) const {
  double total = local_seconds(cost);
  for (const Traffic& traffic : cost.traffic) total += seconds(traffic);
  return total;
}

}  // namespace xorcube
