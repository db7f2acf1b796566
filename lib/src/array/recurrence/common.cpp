#include "array/recurrence/common.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace xorcube::array {

Fault check_recurrence(const RecurrenceBlocks& blocks) {
  const auto& [a, per_step, b, initial, x] = blocks;
  const std::size_t order = initial.count;
  if (order == 0) return "there must be at least one initial value";
  if (Fault fault = check_blocks(b, x, "range b")) return fault;
  if (per_step && order == 1) return check_blocks(a, x, "range a");

  const std::size_t needed = per_step ? order * b.count : order;
  if (a.count != needed) {
    return fmt::format("there are {} coefficients, but {} initial values{} call for {}", a.count,
                       order, per_step ? fmt::format(" and {} steps", b.count) : "", needed);
  }
  if (overlap(a, x)) return "the output overlaps the coefficients";
  return std::nullopt;
}

std::uint64_t count_steps(Cube& cube, std::string_view call, const Fault& fault, StateShape shape,
                          std::size_t own_steps) {
  struct Census {
    std::uint64_t steps;
    StateShape shape;
    bool faulty;
    bool shapes_differ;
  };
  const auto join = [](const Census& left, const Census& right) {
    return Census{left.steps + right.steps, left.shape, left.faulty || right.faulty,
                  left.shapes_differ || right.shapes_differ || left.shape != right.shape};
  };
  const Census all = cube.allreduce(Census{own_steps, shape, fault.has_value(), false}, join);
  if (all.faulty) throw_fault(cube, call, fault);
  if (all.shapes_differ) {
    throw Error{
        fmt::format("{}: the ranks differ in order, channels or kind of coefficients", call)};
  }
  return all.steps;
}

bool worth_regrouping(const Cube& cube, StateShape shape, std::uint64_t steps) {
  constexpr std::size_t always_worth = 16;
  if (shape.order <= always_worth) return true;
  // Varying coefficients cost a further pass for each order, and constant ones a few dozen
  // products.
  const auto ranks = static_cast<std::size_t>(cube.size());
  return (!shape.per_step || shape.order < 4 * ranks) && steps / shape.order / shape.order >= 128;
}

bool may_regroup(Cube& cube, std::span<Verdict> verdicts) {
  cube.allreduce(verdicts, verdicts, [](Verdict left, const Verdict& right) {
    left.raise(right.doubt, right.scale);
    return left;
  });
  return std::ranges::all_of(verdicts, [](Verdict all) { return all.doubt <= all.scale; });
}

void take_turns(Cube& cube, Direction direction, std::span<std::byte> state,
                const std::function<void()>& advance) {
  const int onward = direction == Direction::forward ? 1 : -1;
  const std::array from{Message{.peer = cube.rank() - onward, .count = state.size()}};
  const std::array to{Message{.peer = cube.rank() + onward, .count = state.size()}};
  const auto exists = [&](int rank) { return rank >= 0 && rank < cube.size(); };
  const std::span<std::byte> nothing;
  if (exists(from[0].peer)) cube.transfer(nothing, {}, state, from);
  advance();
  if (exists(to[0].peer)) cube.transfer(state, to, nothing, {});
}

}  // namespace xorcube::array
