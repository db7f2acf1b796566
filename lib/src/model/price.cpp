#include "model/price.hpp"

#include <algorithm>
#include <vector>

#include "schedule/lock_step.hpp"

namespace xorcube {
namespace {

/// How many ranks of each node send, and receive, over the network and within the node.
class Activity {
 public:
  Activity(const Beat& beat, const Placement& placement)
      : placement_{placement}, users_(4 * static_cast<std::size_t>(placement.nodes().count())) {
    for (const auto& [rank, round, later] : beat.turns) {
      for (const bool sends : {false, true}) {
        const std::vector<Step>& steps = sends ? round->sends : round->receives;
        if (!steps.empty()) ++users_[index(rank, sends, farthest(rank, steps))];
      }
    }
  }

  Edge edge(int rank, bool sends, const std::vector<Step>& steps) const {
    const LinkClass link = farthest(rank, steps);
    return {link, users_[index(rank, sends, link)]};
  }

 private:
  LinkClass farthest(int rank, const std::vector<Step>& steps) const {
    LinkClass link = LinkClass::shared_cache;
    for (const Step& step : steps) link = std::max(link, placement_.link(rank, step.peer));
    return link;
  }

  std::size_t index(int rank, bool sends, LinkClass link) const {
    return 4 * placement_.nodes().group_of(rank) + (sends ? 2 : 0) +
           (link == LinkClass::network ? 1 : 0);
  }

  const Placement& placement_;
  std::vector<double> users_;
};

/// How often a rank that only sends goes on to send the same data over the network, to ranks that
/// are already waiting for it.
double repeats_of(const Beat& beat, const Beat::Turn& turn, const Placement& placement) {
  double repeats = 0;
  if (!turn.round->receives.empty()) return repeats;
  for (const Round& round : turn.later) {
    if (!round.receives.empty()) break;
    for (const Step& step : round.sends) {
      const bool is_waiting = beat.waits_for[step.peer] == turn.rank;
      const bool leaves_node = placement.link(turn.rank, step.peer) == LinkClass::network;
      if (is_waiting && leaves_node && step.left == turn.round->sends[0].left) ++repeats;
    }
  }
  return repeats;
}

double elements_of(const Step& step) {
  return static_cast<double>(step.count() * step.strides.times);
}

}  // namespace

double price_of(std::span<const Schedule> schedules, std::size_t element_size,
                const Placement& placement, const Model& model) {
  const auto size = static_cast<double>(element_size);
  std::vector<double> clock(schedules.size());
  std::vector<double> start(clock.size());
  std::vector<double> sent(clock.size());

  walk_in_lock_step(schedules, [&](const Beat& beat) {
    for (const auto& turn : beat.turns) start[turn.rank] = clock[turn.rank];
    for (const auto& message : beat.deliveries) {
      start[message.from] = std::max(start[message.from], clock[message.to]);
      start[message.to] = std::max(start[message.to], clock[message.from]);
    }

    const Activity activity{beat, placement};
    const auto finish = [&](const Beat::Turn& turn, bool sends) {
      const int rank = turn.rank;
      const Round& round = *turn.round;
      const std::vector<Step>& steps = sends ? round.sends : round.receives;
      if (steps.empty()) return start[rank];
      Traffic traffic{.edge = activity.edge(rank, sends, steps),
                      .messages = static_cast<double>(steps.size()),
                      .both_ways = !round.sends.empty() && !round.receives.empty(),
                      .overlapping = sends ? repeats_of(beat, turn, placement) : 0};
      for (const Step& step : steps) traffic.bytes += elements_of(step) * size;
      traffic.bytes /= traffic.messages;
      return start[rank] + model.seconds(traffic);
    };
    for (const auto& turn : beat.turns) sent[turn.rank] = finish(turn, true);

    for (const auto& turn : beat.turns) {
      const auto& [rank, round, later] = turn;
      clock[rank] = std::max(sent[rank], finish(turn, false));
      Cost work;
      for (const Step& step : round->receives) {
        clock[rank] = std::max(clock[rank], sent[step.peer]);
        if (step.action == Action::receive_combine) work.combined += elements_of(step) * size;
      }
      for (const Step& step : round->locals) {
        (step.action == Action::copy ? work.copied : work.combined) += elements_of(step) * size;
      }
      clock[rank] += model.seconds(work);
    }
  });
  return std::ranges::max(clock);
}

}  // namespace xorcube
