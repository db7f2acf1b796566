// A stretch takes x to gain·x + offset, and such maps compose, so a sweep gives each stretch the
// value that precedes it. That value is rounded differently from the serial loop's, which matters
// only if later steps magnify the difference and not the solution.
#include "array/recurrence/first_order.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "array/recurrence/common.hpp"

namespace xorcube::array {
namespace {

using kernels::PerStretch;
using kernels::Steps;
using kernels::StretchSummary;

/// What later steps need to know of a run of stretches.
struct Lead {
  kernels::Gain gain;
  double offset = 0;
  double largest_b = 0;
  double growth_to_end = 1;

  static Lead of(const StretchSummary& summary) {
    return {summary.gain, summary.offset, summary.largest_b, summary.growth.to_end};
  }

  Lead then(const Lead& next) const {
    return {gain * next.gain, next.gain.times(offset) + next.offset,
            std::max(largest_b, next.largest_b),
            std::max(next.growth_to_end, std::abs(next.gain.times(growth_to_end)))};
  }
};

template <class T>
class FirstOrderSweep final : public Sweep {
 public:
  FirstOrderSweep(Cube& cube, Steps<T> steps, T x0, T* x)
      : cube_(cube), steps_(steps), x0_(x0), x_(x) {
    count_ = kernels::summarise_stretches(steps, stretches_);
  }

  std::size_t summary_size() const override { return sizeof(Lead); }

  bool summarise(void* summary) override {
    Lead lead;
    for (std::size_t i = 0; i < count_; ++i) lead = lead.then(Lead::of(stretches_[i]));
    detail::store_at(summary, 0, lead);
    return true;
  }

  void append(void* left, const void* right) const override {
    detail::store_at(left, 0, detail::load<Lead>(left).then(detail::load<Lead>(right)));
  }

  void apply(const void* before) override {
    // The initial value is a stretch that ignores what precedes it.
    Lead lead{.offset = x0_, .largest_b = std::abs(x0_)};
    if (before != nullptr) lead = lead.then(detail::load<Lead>(before));

    PerStretch<T> starts{};
    Verdict verdict;
    for (std::size_t i = 0; i < count_; ++i) {
      starts[i] = static_cast<T>(lead.offset);
      const Lead through = lead.then(Lead::of(stretches_[i]));
      judge(lead, stretches_[i], through, verdict);
      lead = through;
    }
    if (may_regroup(cube_, {&verdict, 1})) return kernels::solve_stretches(steps_, starts, x_);

    T carry = x0_;
    take_turns(cube_, Direction::forward, std::as_writable_bytes(std::span{&carry, 1}),
               [&] { carry = kernels::solve_serially(steps_, carry, x_); });
  }

 private:
  static void judge(const Lead& before, const StretchSummary& stretch, const Lead& through,
                    Verdict& verdict) {
    const double growth =
        max(stretch.growth.anywhere, before.growth_to_end * stretch.growth.from_start);
    // The solution is the sum of two parts, one from the start and one from b.
    const double from_start = std::abs(before.offset) * stretch.growth.from_start;
    const double end = std::abs(through.offset);
    if (!(from_start + stretch.peak + end + growth < std::numeric_limits<T>::max() / 4)) {
      return verdict.raise(forbidden, 0);
    }
    verdict.raise(growth > tolerated_growth ? growth / tolerated_growth * through.largest_b : 0,
                  std::max(end, std::abs(from_start - stretch.peak)));
  }

  Cube& cube_;
  Steps<T> steps_;
  T x0_;
  T* x_;
  PerStretch<StretchSummary> stretches_;
  std::size_t count_;
};

}  // namespace

template <class T>
void solve_first_order(Cube& cube, Steps<T> steps, T x0, T* x) {
  FirstOrderSweep<T> sweep{cube, steps, x0, x};
  run_sweep(cube, sweep, "solve_recurrence", std::nullopt);
}

template void solve_first_order(Cube&, Steps<float>, float, float*);
template void solve_first_order(Cube&, Steps<double>, double, double*);

}  // namespace xorcube::array
