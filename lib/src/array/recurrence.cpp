// A block takes x to gain·x + offset, and such maps compose, so an exscan gives each rank the value
// that precedes its block. That value is rounded differently from the serial loop's, which matters
// only if later steps magnify the difference. Each rank judges that for its own block, before
// anything is written; if one objects, the ranks run the serial loop in turn.
#include <xorcube/recurrence.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "array/sweep.hpp"
#include "kernels/recurrence.hpp"

namespace xorcube::array {
namespace {

using kernels::Steps;
using kernels::StepSummary;

/// The most by which a rounding error may outgrow the values around it.
constexpr double tolerated_growth = 64;

/// What later ranks need to know of a run of blocks.
struct Lead {
  kernels::Gain gain;
  double offset = 0;
  double largest_b = 0;
  double growth_to_end = 1;

  static Lead of(const StepSummary& summary) {
    return {summary.gain, summary.offset, summary.largest_b, summary.growth.to_end};
  }

  double operator()(double x) const { return gain.times(x) + offset; }

  Lead then(const Lead& next) const {
    return {gain * next.gain, next(offset), std::max(largest_b, next.largest_b),
            std::max(next.growth_to_end, std::abs(next.gain.times(growth_to_end)))};
  }
};

template <class T>
class RecurrenceSweep final : public Sweep {
 public:
  RecurrenceSweep(Cube& cube, Steps<T> steps, T x0, T* x, const Fault& fault)
      : cube_(cube), steps_(steps), x0_(x0), x_(x) {
    // The last rank needs its summary too, to judge its block.
    if (!fault) own_ = kernels::summarise_steps(steps);
  }

  std::size_t summary_size() const override { return sizeof(Lead); }

  bool summarise(void* summary) override {
    detail::store_at(summary, 0, Lead::of(own_));
    return steps_.count > 0;
  }

  void append(void* left, const void* right) const override {
    detail::store_at(left, 0, detail::load<Lead>(left).then(detail::load<Lead>(right)));
  }

  void apply(const void* before) override {
    const Lead lead = before != nullptr ? detail::load<Lead>(before) : Lead{};
    if (cube_.allreduce(may_regroup(lead), std::logical_and{})) {
      kernels::solve_regrouped(steps_, static_cast<T>(lead(x0_)), x_);
    } else {
      solve_in_turn();
    }
  }

 private:
  /// Written so that a NaN anywhere says no.
  bool may_regroup(const Lead& lead) const {
    if (steps_.count == 0) return true;
    const double first = lead(x0_);
    const double last = Lead::of(own_)(first);
    const double growth =
        std::max(own_.growth.anywhere, lead.growth_to_end * own_.growth.from_start);
    const double largest_input = std::max({std::abs(double{x0_}), lead.largest_b, own_.largest_b});

    const double terms = std::abs(first) + static_cast<double>(steps_.count) * own_.largest_b;
    const bool in_range =
        std::isfinite(last) && growth * std::max(terms, 1.0) < std::numeric_limits<T>::max() / 4;
    // Any growth is harmless if the solution keeps pace with it, for then nothing has cancelled.
    return in_range && (growth <= tolerated_growth ||
                        growth * largest_input <= tolerated_growth * std::abs(last));
  }

  void solve_in_turn() const {
    const std::array from_previous{Message{.peer = cube_.rank() - 1, .count = 1}};
    const std::array to_next{Message{.peer = cube_.rank() + 1, .count = 1}};
    std::array carry{x0_};
    const std::span<T> nothing;
    if (cube_.rank() > 0) cube_.transfer(nothing, {}, carry, from_previous);
    carry[0] = kernels::solve_serially(steps_, carry[0], x_);
    if (cube_.rank() + 1 < cube_.size()) cube_.transfer(carry, to_next, nothing, {});
  }

  Cube& cube_;
  Steps<T> steps_;
  T x0_;
  T* x_;
  StepSummary own_;
};

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

template <RecurrenceNumber T>
void solve_recurrence(Cube& cube, Coefficients<T> a, std::span<const T> b, T x0, std::span<T> x) {
  kernels::Steps<T> steps{.b = b.data(), .count = b.size()};
  array::Fault fault = array::check_blocks(input_block(b), output_block(x), "range b");
  if (const auto* each = std::get_if<std::span<const T>>(&a)) {
    if (!fault) fault = array::check_blocks(input_block(*each), output_block(x), "range a");
    steps.a = each->data();
  } else {
    steps.constant = std::get<T>(a);
  }
  array::RecurrenceSweep<T> sweep{cube, steps, x0, x.data(), fault};
  array::run_sweep(cube, sweep, "solve_recurrence", fault);
}

template void solve_recurrence(Cube&, Coefficients<float>, std::span<const float>, float,
                               std::span<float>);
template void solve_recurrence(Cube&, Coefficients<double>, std::span<const double>, double,
                               std::span<double>);

}  // namespace xorcube::detail
