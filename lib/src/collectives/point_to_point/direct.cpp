// The messages that a rank lists, in one round.
#include "collectives/algorithm.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& /*tuning*/) {
  for (const auto& [peer, offset, count] : shape.sends) {
    schedule.send(peer, schedule.input().part({offset, count}));
  }
  for (const auto& [peer, offset, count] : shape.receives) {
    schedule.receive(peer, schedule.output().part({offset, count}));
  }
}

Cost cost(const Load& load, const Tuning& /*tuning*/) {
  Cost total{.scratch = load.bytes};
  if (load.size() > 1) total.exchange(load.placement->flat().farthest(), load.bytes);
  return total;
}

}  // namespace

extern const Algorithm exchange_direct{.operation = Operation::exchange,
                                       .name = "direct",
                                       .build = build,
                                       .cost = cost,
                                       .cube_edges = true,
                                       .one_port = true};

extern const Algorithm transfer_direct{Operation::transfer, "direct", build, cost};

}  // namespace xorcube
