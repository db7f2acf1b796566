#include "kernels/recurrence.hpp"

#include <array>
#include <limits>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/recurrence.cpp"
#include <hwy/foreach_target.h>

#include "kernels/step_group-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

/// Gathers the bounds of a Growth, tile by tile, as if a tile's factors above 1 stood together.
class GrowthMeter {
 public:
  /// `rise` bounds the product of any of the tile's factors, and `through` that of all.
  void add_tile(double rise, double through) {
    growth_.from_start = std::max(growth_.from_start, so_far_ * rise);
    growth_.anywhere = std::max(growth_.anywhere, growth_.to_end * rise);
    growth_.to_end = std::max(rise, growth_.to_end * through);
    so_far_ = bounded_product(so_far_, through);
  }

  const Growth& growth() const { return growth_; }

  /// At least |left·right|, and never subnormal, which would be slow.
  static double bounded_product(double left, double right) {
    return std::max(std::abs(left * right), 0x1p-400);
  }

 private:
  Growth growth_;
  double so_far_ = 1;
};

template <class T>
HWY_INLINE double product_of_lanes(Vector<T> v) {
  HWY_ALIGN T lanes[lanes_of<LaneCube<T>>];
  hn::Store(v, LaneCube<T>{}, lanes);
  double product = 1;
  for (const T lane : lanes) product *= lane;
  return product;
}

template <class T>
HWY_NOINLINE Gain with_each_factor(Gain gain, Steps<T> steps) {
  for (std::size_t i = 0; i < steps.count; ++i) gain.multiply(steps.coefficient(i), 0);
  return gain;
}

template <bool Constant, class T>
StepSummary summarise(const Steps<T> steps) {
  const LaneCube<T> d;
  GroupBatch<T, Constant> batch{steps.constant};
  std::array<T, group_length<T>> discarded;
  Gain gain;
  GrowthMeter meter;
  T offset = 0;
  auto largest = hn::Zero(d);

  std::size_t start = 0;
  while (const std::size_t groups = batch.load(steps, start)) {
    for (std::size_t g = 0; g < groups && !gain.vanishes(); ++g) {
      const GroupGain<T> factor = batch.coefficients(g).gain;
      if (HWY_UNLIKELY(factor.underflows())) {
        gain = with_each_factor(gain, steps.part(start + g * group_length<T>, group_length<T>));
      } else {
        gain.multiply(factor.base, factor.rest);
      }
    }
    auto rise = hn::Set(d, 1);
    double through = 1;
    for (std::size_t g = 0; g < groups; ++g, start += group_length<T>) {
      const GroupCoefficients<T>& group = batch.coefficients(g);
      largest = hn::Max(largest, batch.largest_b(g));
      rise = hn::Mul(rise, group.rise());
      through = GrowthMeter::bounded_product(through, double{group.gain.base} + group.gain.rest);
      offset = HWY_UNLIKELY(batch.loses_terms(g, offset))
                   ? solve_serially(steps.part(start, group_length<T>), offset, discarded.data())
                   : batch.carry_after(g, offset);
    }
    meter.add_tile(product_of_lanes<T>(rise), through);
  }

  const Steps<T> tail = steps.part(start, steps.count - start);
  T largest_b = hn::GetLane(hn::MaxOfLanes(d, largest));
  for (std::size_t i = 0; i < tail.count; ++i) {
    const double magnitude = std::abs(tail.coefficient(i));
    meter.add_tile(std::max(magnitude, 1.0), magnitude);
    largest_b = std::max(largest_b, std::abs(tail.b[i]));
  }
  return {with_each_factor(gain, tail), solve_serially(tail, offset, discarded.data()), largest_b,
          meter.growth()};
}

template <bool Constant, class T>
T solve(const Steps<T> steps, T carry, T* x) {
  GroupBatch<T, Constant> batch{steps.constant};
  std::size_t start = 0;
  while (const std::size_t groups = batch.load(steps, start)) {
    for (std::size_t g = 0; g < groups; ++g, start += group_length<T>) {
      if (HWY_UNLIKELY(batch.loses_terms(g, carry))) {
        carry = solve_serially(steps.part(start, group_length<T>), carry, x + start);
        continue;
      }
      const Quad<T> solved = batch.solution(g, carry);
      hn::StoreInterleaved4(solved[0], solved[1], solved[2], solved[3], LaneCube<T>{}, x + start);
      carry = batch.carry_after(g, carry);
    }
  }
  return solve_serially(steps.part(start, steps.count - start), carry, x + start);
}

template <class T>
StepSummary summarise_either(Steps<T> steps) {
  return steps.a == nullptr ? summarise<true>(steps) : summarise<false>(steps);
}

template <class T>
T solve_either(Steps<T> steps, T carry, T* x) {
  return steps.a == nullptr ? solve<true>(steps, carry, x) : solve<false>(steps, carry, x);
}

}  // namespace

// Highway 1.0.3 dispatches only functions that are not templates.
StepSummary summarise_floats(Steps<float> steps) { return summarise_either(steps); }
StepSummary summarise_doubles(Steps<double> steps) { return summarise_either(steps); }
float solve_floats(Steps<float> steps, float carry, float* x) {
  return solve_either(steps, carry, x);
}
double solve_doubles(Steps<double> steps, double carry, double* x) {
  return solve_either(steps, carry, x);
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(summarise_floats);
HWY_EXPORT(summarise_doubles);
HWY_EXPORT(solve_floats);
HWY_EXPORT(solve_doubles);

StepSummary summarise_steps(Steps<float> steps) {
  return HWY_DYNAMIC_DISPATCH(summarise_floats)(steps);
}

StepSummary summarise_steps(Steps<double> steps) {
  return HWY_DYNAMIC_DISPATCH(summarise_doubles)(steps);
}

float solve_regrouped(Steps<float> steps, float carry, float* x) {
  return HWY_DYNAMIC_DISPATCH(solve_floats)(steps, carry, x);
}

double solve_regrouped(Steps<double> steps, double carry, double* x) {
  return HWY_DYNAMIC_DISPATCH(solve_doubles)(steps, carry, x);
}

}  // namespace xorcube::kernels
#endif
