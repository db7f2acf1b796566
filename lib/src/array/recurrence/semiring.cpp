// A block takes a state to gain⊗state ⊕ offset. A summary holds the columns of the gain, and then
// the offset. The semiring's laws make regrouping exact, so there is nothing to judge.
#include <xorcube/semiring.hpp>

#include <cstring>
#include <vector>

#include "array/recurrence/common.hpp"

namespace xorcube::array {
namespace {

using Bytes = std::vector<std::byte>;

class SemiringSweep final : public Sweep {
 public:
  SemiringSweep(const detail::SemiringLoops& loops, const RecurrenceBlocks& blocks)
      : loops_(loops),
        blocks_(blocks),
        order_(blocks.initial.count),
        element_size_(blocks.x.element_size),
        column_size_(order_ * element_size_) {}

  std::size_t summary_size() const override { return (order_ + 1) * column_size_; }

  bool summarise(void* summary) override {
    const std::size_t count = blocks_.b.count;
    if (count == 0) return false;
    Bytes map = blocks_.per_step ? across(count) : power(count);
    run(blocks_.b.data, count, &map[order_ * column_size_], nullptr);
    std::memcpy(summary, map.data(), map.size());
    return true;
  }

  void append(void* left, const void* right) const override {
    Bytes result = zeros(order_ + 1);
    auto* earlier = static_cast<std::byte*>(left);
    for (std::size_t j = 0; j < order_; ++j) {
      add_image(right, earlier + j * column_size_, &result[j * column_size_]);
    }
    map_state(right, earlier + order_ * column_size_, &result[order_ * column_size_]);
    std::memcpy(left, result.data(), result.size());
  }

  void apply(const void* before) override {
    Bytes state = initial_state();
    if (before != nullptr) map_state(before, blocks_.initial.data, state.data());
    solve(state);
  }

  Bytes initial_state() const {
    const auto* initial = static_cast<const std::byte*>(blocks_.initial.data);
    return {initial, initial + column_size_};
  }

  void solve(Bytes& state) const {
    run(blocks_.b.data, blocks_.b.count, state.data(), blocks_.x.data);
  }

 private:
  void run(const void* b, std::size_t count, std::byte* state, void* x) const {
    loops_.run(loops_.ring, {order_, blocks_.a.data, blocks_.per_step, b, count}, state, x);
  }

  Bytes zeros(std::size_t columns) const {
    Bytes matrix(columns * column_size_);
    for (std::size_t at = 0; at < matrix.size(); at += element_size_) {
      std::memcpy(&matrix[at], loops_.zero, element_size_);
    }
    return matrix;
  }

  /// The map of the first `count` steps without their inputs.
  Bytes across(std::size_t count) const {
    Bytes map = zeros(order_ + 1);
    for (std::size_t j = 0; j < order_; ++j) {
      std::memcpy(&map[j * column_size_ + j * element_size_], loops_.one, element_size_);
      run(nullptr, count, &map[j * column_size_], nullptr);
    }
    return map;
  }

  /// The same by squaring, for constant coefficients.
  Bytes power(std::size_t count) const {
    if (count <= 2 * order_) return across(count);
    Bytes map = power(count / 2);
    append(map.data(), map.data());
    for (std::size_t j = 0; j < order_; ++j)
      run(nullptr, count % 2, &map[j * column_size_], nullptr);
    return map;
  }

  /// Adds gain⊗state to `sums`.
  void add_image(const void* map, const void* state, std::byte* sums) const {
    for (std::size_t k = 0; k < order_; ++k) {
      loops_.add_multiple(loops_.ring, static_cast<const std::byte*>(map) + k * column_size_,
                          static_cast<const std::byte*>(state) + k * element_size_, sums, order_);
    }
  }

  void map_state(const void* map, const void* state, std::byte* result) const {
    std::memcpy(result, static_cast<const std::byte*>(map) + order_ * column_size_, column_size_);
    add_image(map, state, result);
  }

  const detail::SemiringLoops& loops_;
  const RecurrenceBlocks& blocks_;
  std::size_t order_;
  std::size_t element_size_;
  std::size_t column_size_;
};

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

void solve_in_semiring(Cube& cube, const SemiringLoops& loops, const RecurrenceBlocks& blocks) {
  constexpr std::string_view call = "solve_recurrence";
  const array::StateShape shape{blocks.initial.count, 1, blocks.per_step};
  const std::uint64_t total_steps =
      array::count_steps(cube, call, array::check_recurrence(blocks), shape, blocks.b.count);

  array::SemiringSweep sweep{loops, blocks};
  if (array::worth_regrouping(cube, shape, total_steps)) {
    return array::run_sweep(cube, sweep, call, std::nullopt);
  }
  auto state = sweep.initial_state();
  array::take_turns(cube, xorcube::Direction::forward, state, [&] { sweep.solve(state); });
}

}  // namespace xorcube::detail
