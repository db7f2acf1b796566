// A stretch takes x to gain·x + offset, and such maps compose, so a sweep gives each stretch the
// value that precedes it. That value is rounded differently from the serial loop's, which matters
// only if later steps magnify the difference and not the solution, or if the serial loop is exact.
#include "array/recurrence/first_order.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numbers>
#include <optional>

#include "array/recurrence/common.hpp"
#include "array/recurrence/exact_runs.hpp"

namespace xorcube::array {
namespace {

using kernels::Carry;
using kernels::is_complex;
using kernels::PerStretch;
using kernels::Steps;
using kernels::StretchSummary;

/// Most recurrences forget, so the last steps of a stretch settle its last value to the bit. If
/// every stretch, started from the guess for the one before, ends on its own, the result is that of
/// one loop over the whole array. Otherwise this returns false, with the inputs intact. Collective.
template <class T>
bool solve_by_guessing(Cube& cube, Steps<T> steps, T x0, T* x) {
  const auto& loops = kernels::first_order_kernels<T>();
  PerStretch<Carry<T>> guesses{};
  const bool empty = steps.count == 0;
  if (!cube.allreduce(empty || loops.guess_ends(steps, guesses), std::logical_and{})) return false;

  using Latest = std::optional<Carry<T>>;
  const Latest own = empty ? Latest{} : guesses[loops.stretches - 1];
  const auto latest = [](Latest left, Latest right) { return right ? right : left; };
  PerStretch<Carry<T>> starts{cube.exscan(own, Latest{}, latest).value_or(x0)};
  std::copy_n(guesses.begin(), loops.stretches - 1, starts.begin() + 1);

  const bool in_place = x == steps.a || x == steps.b;
  const PerStretch<Carry<T>> ends = loops.solve(steps, starts, in_place ? nullptr : x);
  const bool right =
      empty || std::memcmp(ends.data(), guesses.data(), loops.stretches * sizeof(Carry<T>)) == 0;
  if (!cube.allreduce(right, std::logical_and{})) return false;
  if (in_place) loops.solve(steps, starts, x);
  return true;
}

/// What later steps need to know of a run of stretches.
template <class T>
struct Lead {
  kernels::GainOf<kernels::WideCarry<T>> gain;
  kernels::WideCarry<T> offset = 0;
  double largest_b = 0;
  double growth_to_end = 1;

  static Lead of(const StretchSummary<T>& summary) {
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
  FirstOrderSweep(Steps<T> steps, T x0) : steps_(steps), x0_(x0) {}

  /// Returns false, and writes nothing, if the ranks must take turns. Collective.
  bool solve(Cube& cube, T* x) {
    run_sweep(cube, *this, {}, std::nullopt);
    // Complex floats are carried in double, which leaves digits to spare.
    if constexpr (std::is_same_v<T, Carry<T>>) {
      if (spoils_an_exact_run()) verdict_.raise(forbidden, 0);
    }
    if (!may_regroup(cube, {&verdict_, 1})) return false;
    // The rounding in a product of complex coefficients can lean one way for a whole stretch. Once
    // the maps are exact at the present starts, it multiplies only their small errors.
    if (is_complex<T> && !steps_.constant && cube.allreduce(remembers(), std::logical_or{})) {
      const PerStretch<Carry<T>> ends = loops_.solve(steps_, starts_, nullptr);
      for (std::size_t i = 0; i < loops_.stretches; ++i) {
        stretches_[i].offset = ends[i] - stretches_[i].gain.times(starts_[i]);
      }
      run_sweep(cube, *this, {}, std::nullopt);
    }
    loops_.solve(steps_, starts_, x);
    return true;
  }

  std::size_t summary_size() const override { return sizeof(Lead<T>); }

  bool summarise(void* summary) override {
    Lead<T> lead;
    for (std::size_t i = 0; i < loops_.stretches; ++i) lead = lead.then(Lead<T>::of(stretches_[i]));
    detail::store_at(summary, 0, lead);
    return true;
  }

  void append(void* left, const void* right) const override {
    detail::store_at(left, 0, detail::load<Lead<T>>(left).then(detail::load<Lead<T>>(right)));
  }

  void apply(const void* before) override {
    // The initial value is a stretch that ignores what precedes it.
    Lead<T> lead{.offset = x0_, .largest_b = std::abs(x0_)};
    if (before != nullptr) lead = lead.then(detail::load<Lead<T>>(before));
    for (std::size_t i = 0; i < loops_.stretches; ++i) {
      starts_[i] = static_cast<Carry<T>>(lead.offset);
      const Lead<T> through = lead.then(Lead<T>::of(stretches_[i]));
      ends_[i] = static_cast<Carry<T>>(through.offset);
      judge(lead, stretches_[i], through);
      lead = through;
    }
  }

 private:
  /// Whether a rounding error for each of a stretch's steps could show in what it passes on.
  bool remembers() const {
    const double length = static_cast<double>(steps_.count) / static_cast<double>(loops_.stretches);
    return std::ranges::any_of(std::span{stretches_}.first(loops_.stretches - 1),
                               [=](auto& each) { return std::abs(each.gain.times(length)) > 1; });
  }

  /// Where the serial loop may be exact, a stretch must end just as its map says.
  bool spoils_an_exact_run() const
    requires std::is_same_v<T, Carry<T>>
  {
    const bool exact_opening = runs_exactly(steps_.part(0, stretches_[0].length), starts_[0]);
    std::optional<PerStretch<T>> true_ends;
    for (std::size_t i = 0, first = 0; i < loops_.stretches; first += stretches_[i++].length) {
      const Steps<T> stretch = steps_.part(first, stretches_[i].length);
      if (!exact_opening && !ends_at_rest(stretch, ends_[i], stretch.count)) continue;
      if (!true_ends) true_ends = loops_.solve(steps_, starts_, nullptr);
      const T end = (*true_ends)[i];
      if (end != ends_[i] && (exact_opening || ends_at_rest(stretch, end, 1))) return true;
    }
    return false;
  }

  void judge(const Lead<T>& before, const StretchSummary<T>& stretch, const Lead<T>& through) {
    constexpr double largest = std::numeric_limits<decltype(std::real(Carry<T>{}))>::max();
    constexpr double magnitude_per_part = is_complex<T> ? std::numbers::sqrt2 : 1;
    const double growth =
        max(stretch.growth.anywhere, before.growth_to_end * stretch.growth.from_start);
    // The solution is the sum of two terms, one from the start and one from b.
    const double from_start = std::abs(before.offset) * stretch.growth.from_start;
    const double end = std::abs(through.offset);
    if (!(from_start + stretch.peak + end + growth < largest / 4)) {
      return verdict_.raise(forbidden, 0);
    }
    verdict_.raise(
        growth > tolerated_growth ? growth / tolerated_growth * through.largest_b : 0,
        std::max({end, from_start - magnitude_per_part * stretch.peak, stretch.peak - from_start}));
  }

  const kernels::FirstOrderKernels<T>& loops_ = kernels::first_order_kernels<T>();
  Steps<T> steps_;
  Carry<T> x0_;
  PerStretch<StretchSummary<T>> stretches_ = loops_.summarise(steps_);
  PerStretch<Carry<T>> starts_{};
  PerStretch<Carry<T>> ends_{};  // as the maps give them
  Verdict verdict_;
};

}  // namespace

template <class T>
void solve_first_order(Cube& cube, Steps<T> steps, T x0, T* x) {
  if (solve_by_guessing(cube, steps, x0, x) || FirstOrderSweep<T>{steps, x0}.solve(cube, x)) return;
  Carry<T> carry = x0;
  take_turns(cube, Direction::forward, std::as_writable_bytes(std::span{&carry, 1}), [&] {
    Carry<T> latest = carry;
    for (std::size_t i = 0; i < steps.count; ++i) {
      latest = steps.coefficient(i) * latest + Carry<T>{steps.b[i]};
      x[i] = static_cast<T>(latest);
    }
    carry = latest;
  });
}

template void solve_first_order(Cube&, Steps<float>, float, float*);
template void solve_first_order(Cube&, Steps<double>, double, double*);
template void solve_first_order(Cube&, Steps<std::complex<float>>, std::complex<float>,
                                std::complex<float>*);
template void solve_first_order(Cube&, Steps<std::complex<double>>, std::complex<double>,
                                std::complex<double>*);

}  // namespace xorcube::array
