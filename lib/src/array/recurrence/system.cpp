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

class SystemSweep final : public Sweep {
 public:
  SystemSweep(Cube& cube, const LinearSystem& system, std::vector<Stretch> stretches,
              std::span<const double> initial)
      : cube_(cube), shape_(system.shape), initial_(initial) {
    maps_.reserve(stretches.size());
    for (Stretch& stretch : stretches) {
      const double weight = shadow_weight(cube.rank() * (kernels::tile_lanes + 1) + maps_.size());
      maps_.push_back({std::move(stretch.gain), with_shadows(stretch.offsets, weight)});
      if (shape_.per_step) swings_.push_back(stretch.swing);
    }
  }

  /// Finds the state before each stretch. Returns whether they may be used. Collective.
  bool find_starts(Stretches& stretches, Direction direction) {
    run_sweep(cube_, *this, {}, std::nullopt, direction);
    if (disturbs_a_rest(stretches)) verdicts_[0].raise(forbidden, 0);
    return may_regroup(cube_, verdicts_);
  }

  std::span<const double> starts() const {
    return std::span{seams_}.first(seams_.size() - initial_.size());
  }
  std::span<const double> final_state() const { return std::span{seams_}.last(initial_.size()); }

  /// Whether some stretch ends with much of the state that it began with.
  bool remembers() const {
    return std::ranges::any_of(maps_,
                               [](const auto& map) { return map.gain.log2_magnitude() > -4; });
  }

  /// Makes each map exact at its present start, from which the stretch is known to reach its end.
  void anchor(std::span<const double> ends) {
    const std::size_t size = initial_.size();
    for (std::size_t i = 0; i < maps_.size(); ++i) {
      Matrix negated = with_shadows(starts().subspan(i * size, size), 0);
      for (Precise& entry : negated.entries()) entry.high = -entry.high;
      maps_[i].offsets =
          maps_[i].gain.apply(negated, with_shadows(ends.subspan(i * size, size), 0));
    }
  }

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
    Matrix states = with_shadows(initial_, 0);
    if (before != nullptr) states = unpack(before)(states);

    verdicts_.assign(shape_.channels, {});
    seams_.clear();
    seams_.reserve((maps_.size() + 1) * initial_.size());
    add_seam(states);
    for (std::size_t i = 0; i < maps_.size(); ++i) {
      Matrix next = maps_[i](states);
      add_seam(next);
      if (shape_.per_step) judge_varying(states, maps_[i].gain, swings_[i], next, verdicts_[0]);
      states = std::move(next);
    }
  }

 private:
  /// Whether a map moves a number that has rested at its initial value, and that the serial loop
  /// leaves there. That loop then gathers no rounding, but the map comes from a run that does.
  bool disturbs_a_rest(Stretches& stretches) const {
    constexpr double beyond_rounding = 0x1p-16;
    const std::size_t size = initial_.size();
    std::vector<double> ends;
    for (std::size_t i = 0; i < starts().size(); ++i) {
      const double rest = initial_[i % size];
      const double moved = std::abs(seams_[i + size] - rest);
      if (seams_[i] != rest || moved == 0 || moved > beyond_rounding * std::abs(rest)) continue;
      if (ends.empty()) ends = stretches.ends(starts());
      if (ends[i] == rest) return true;
    }
    return false;
  }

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

  void add_seam(const Matrix& states) {
    for (std::size_t k = 0; k < shape_.order; ++k) {
      for (std::size_t c = 0; c < shape_.channels; ++c) seams_.push_back(states(k, c).high);
    }
    for (std::size_t c = 0; c < shape_.channels; ++c) {
      const double scale = states.largest_in(c);
      const double shadow = states.largest_in(shape_.channels + c);
      verdicts_[c].raise(scale < largest_state ? shadow / tolerated_cancellation : forbidden,
                         scale);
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
  std::span<const double> initial_;
  std::vector<AffineMap> maps_;
  std::vector<Swing> swings_;
  std::vector<double> seams_;
  std::vector<Verdict> verdicts_;
};

/// Returns false, with the inputs and `state` as they were, if the ranks must take turns.
bool solve_regrouped(Cube& cube, const LinearSystem& system, const Signal& signal,
                     Stretches& stretches, std::span<double> state) {
  const bool varies = system.shape.per_step;
  // Where no rank overwrites its input, a first attempt can be made again.
  const bool apart = signal.in.count == 0 || signal.in.data != signal.out.data;
  bool on_trust = !varies && cube.allreduce(apart, std::logical_and{});
  for (;; on_trust = false) {
    SystemSweep sweep{cube, system, stretches.summarise(on_trust), state};
    if (!sweep.find_starts(stretches, signal.direction)) return false;
    // The rounding in a product of varying matrices can lean one way for a whole stretch. Once the
    // maps are anchored, it multiplies only the small errors of the first starts.
    if (varies && cube.allreduce(sweep.remembers(), std::logical_or{})) {
      sweep.anchor(stretches.ends(sweep.starts()));
      run_sweep(cube, sweep, {}, std::nullopt, signal.direction);
    }
    const bool holds = stretches.solve(sweep.starts());
    if (on_trust && !cube.allreduce(holds, std::logical_and{})) continue;
    std::ranges::copy(sweep.final_state(), state.begin());
    return true;
  }
}

}  // namespace

void run_system(Cube& cube, const LinearSystem& system, const Signal& signal,
                std::uint64_t total_steps, std::span<double> state) {
  Stretches stretches{system, signal};
  const bool regroup = (cube.size() > 1 || stretches.side_by_side()) &&
                       worth_regrouping(cube, system.shape, total_steps);
  if (regroup && solve_regrouped(cube, system, signal, stretches, state)) return;
  take_turns(cube, signal.direction, std::as_writable_bytes(state),
             [&] { stretches.solve_serially(state); });
}

}  // namespace xorcube::array
