// A stretch takes a state to gain·state + offset, and such maps compose, so a sweep gives each
// stretch the state that precedes it. That state is a sum, with a term for each earlier stretch. To
// learn whether the terms cancel, each channel has a shadow: the same sum with random weights.
#include "array/recurrence/system.hpp"

#include <algorithm>
#include <vector>

#include "array/recurrence/stretches.hpp"

namespace xorcube::array {
namespace {

constexpr double tolerated_cancellation = 16;
/// Leaves room for a product with a moderate entry of a Transition.
constexpr double largest_state = 0x1p900;

/// Between −1 and 1, in no pattern that a signal would share.
double shadow_weight(int rank, std::size_t stretch) {
  std::uint64_t bits = rank * (kernels::tile_lanes + 1) + stretch + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1;
}

class SystemSweep final : public Sweep {
 public:
  SystemSweep(Cube& cube, const LinearSystem& system, Stretches& stretches, std::span<double> state)
      : cube_(cube), shape_(system.shape), stretches_(stretches), state_(state) {
    std::vector<Stretch> summaries = stretches.summarise();
    maps_.reserve(summaries.size());
    for (Stretch& stretch : summaries) {
      const double weight = shadow_weight(cube.rank(), maps_.size());
      maps_.push_back({std::move(stretch.gain), with_shadows(stretch.offsets, weight)});
      if (shape_.per_step) swings_.push_back(stretch.swing);
    }
  }

  /// Whether the sweep wrote the outputs.
  bool regrouped() const { return regrouped_; }

  std::size_t summary_size() const override {
    return AffineMap::packed_size(shape_.order, 2 * shape_.channels);
  }

  bool summarise(void* summary) override {
    if (maps_.empty()) return false;
    AffineMap block = maps_.front();
    for (std::size_t i = 1; i < maps_.size(); ++i) block = block.then(maps_[i]);
    block.pack(summary);
    return true;
  }

  void append(void* left, const void* right) const override {
    unpack(left).then(unpack(right)).pack(left);
  }

  void apply(const void* before) override {
    Matrix states = with_shadows(state_, 0);
    if (before != nullptr) states = unpack(before)(states);

    std::vector<Verdict> verdicts(shape_.channels);
    std::vector<double> starts(maps_.size() * state_.size());
    judge_seam(states, verdicts);
    for (std::size_t i = 0; i < maps_.size(); ++i) {
      round(states, &starts[i * state_.size()]);
      Matrix next = maps_[i](states);
      judge_seam(next, verdicts);
      if (shape_.per_step) judge_varying(states, maps_[i].gain, swings_[i], next, verdicts[0]);
      states = std::move(next);
    }
    regrouped_ = may_regroup(cube_, verdicts);
    if (!regrouped_) return;
    stretches_.solve(starts);
    round(states, state_.data());
  }

 private:
  AffineMap unpack(const void* summary) const {
    return AffineMap::unpack(summary, shape_.order, 2 * shape_.channels);
  }

  /// A column for each channel, and then one for each shadow.
  Matrix with_shadows(std::span<const double> state, double weight) const {
    Matrix columns{shape_.order, 2 * shape_.channels};
    for (std::size_t k = 0; k < shape_.order; ++k) {
      for (std::size_t c = 0; c < shape_.channels; ++c) {
        columns(k, c) = {state[k * shape_.channels + c]};
        columns(k, shape_.channels + c) = {weight * columns(k, c).high};
      }
    }
    return columns;
  }

  void round(const Matrix& states, double* state) const {
    for (std::size_t k = 0; k < shape_.order; ++k) {
      for (std::size_t c = 0; c < shape_.channels; ++c) *state++ = states(k, c).high;
    }
  }

  void judge_seam(const Matrix& states, std::span<Verdict> verdicts) const {
    for (std::size_t c = 0; c < shape_.channels; ++c) {
      const double scale = states.largest_in(c);
      const double shadow = states.largest_in(shape_.channels + c);
      verdicts[c].raise(scale < largest_state ? shadow / tolerated_cancellation : forbidden, scale);
    }
  }

  /// A product of varying matrices has only the digits and the range of a double.
  void judge_varying(const Matrix& before, const Transition& gain, const Swing& swing,
                     const Matrix& after, Verdict& verdict) const {
    const double start = before.largest_in(0);
    const double largest_term = start * std::exp2(gain.log2_magnitude());
    const double from_start = start * swing.from_start * static_cast<double>(shape_.order);
    verdict.raise(largest_term / tolerated_cancellation, swing.peak - from_start);

    const double growth = swing.anywhere / tolerated_growth;
    if (!(growth <= 1)) verdict.raise(growth * std::max(start, swing.largest_input), 0);
    const bool underflow_could_show = after.largest_in(0) < start * 0x1p-800;
    if (underflow_could_show || !(from_start + swing.peak < largest_state)) {
      verdict.raise(forbidden, 0);
    }
  }

  Cube& cube_;
  StateShape shape_;
  Stretches& stretches_;
  std::span<double> state_;
  std::vector<AffineMap> maps_;
  std::vector<Swing> swings_;
  bool regrouped_ = false;
};

}  // namespace

void run_system(Cube& cube, const LinearSystem& system, const Signal& signal,
                std::uint64_t total_steps, std::span<double> state) {
  Stretches stretches{system, signal};
  if ((cube.size() > 1 || stretches.side_by_side()) &&
      worth_regrouping(cube, system.shape, total_steps)) {
    SystemSweep sweep{cube, system, stretches, state};
    run_sweep(cube, sweep, {}, std::nullopt, signal.direction);
    if (sweep.regrouped()) return;
  }
  take_turns(cube, signal.direction, std::as_writable_bytes(state),
             [&] { stretches.solve_serially(state); });
}

}  // namespace xorcube::array
