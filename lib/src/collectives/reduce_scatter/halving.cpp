// Reduce the vector into pieces by halving; then each piece goes to the ranks whose blocks it
// covers. That last round is the price of halving in rank order, which any operator allows.
//
// Any p. ⌈log_k p⌉ + 1 rounds and pm bytes, for blocks of m.
#include "collectives/phases/halving.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const Window home{schedule.output(), shape.blocks[schedule.rank()].offset};
  Halving halving{schedule, shape.groups(), tuning, home};
  const std::optional<Window> piece = halving.reduce();

  schedule.next_round();
  for (int rank = 0; rank < shape.size(); ++rank) {
    const Range theirs = piece ? piece->range().intersect(shape.blocks[rank]) : Range{};
    const Range mine = halving.piece_of(rank).intersect(home.range());
    if (theirs.count != 0) schedule.send(rank, (*piece)[theirs]);
    if (mine.count != 0) schedule.receive(rank, home[mine]);
  }
}

Cost cost(const Load& load, const Tuning& tuning) {
  Cost total = Halving::reduce_cost(load, tuning, load.all_blocks());
  if (load.size() > 2) {
    const int messages = is_power_of_two(load.size()) ? 1 : 2;
    total.exchange(load.placement->flat().farthest(), load.largest_block, messages);
  }
  return total;
}

}  // namespace

extern const Algorithm reduce_scatter_halving{Operation::reduce_scatter, "halving", build, cost,
                                              Knob::radices};

}  // namespace xorcube
