// A group is one long chain of dependent instructions. So both kernels take a tile of groups, and
// run each stage on all of them before the next begins, which lets the processor overlap them.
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

constexpr std::size_t tile_length = 128;

template <class T>
constexpr std::size_t groups_per_tile = tile_length / group_length<T>;

/// The whole groups in the tile that begins at step `start`.
template <class T>
std::size_t groups_from(const Steps<T>& steps, std::size_t start) {
  return std::min(tile_length, steps.count - start) / group_length<T>;
}

/// Gathers the bounds of a Growth, tile by tile, as if a tile's factors above 1 stood together.
class GrowthMeter {
 public:
  /// `rise` bounds the product of any of the tile's factors, and `through` that of all.
  void add_tile(double rise, double through) {
    growth_.from_start = std::max(growth_.from_start, so_far_ * rise);
    growth_.anywhere = std::max(growth_.anywhere, growth_.to_end * rise);
    growth_.to_end = std::max(rise, growth_.to_end * through);
    so_far_ = std::max(so_far_ * through, 0x1p-400);  // never subnormal, which would be slow
  }

  const Growth& growth() const { return growth_; }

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
  const GroupCoefficients<T, Constant> coefficients{steps};
  std::array<Affine<T>, groups_per_tile<T>> maps;
  std::array<T, tile_length> discarded;
  Gain gain;
  GrowthMeter meter;
  T offset = 0;
  auto largest = hn::Zero(d);

  std::size_t start = 0;
  while (const std::size_t groups = groups_from(steps, start)) {
    const Steps<T> tile = steps.part(start, groups * group_length<T>);
    auto rise = hn::Set(d, 1);
    for (std::size_t g = 0; g < groups; ++g) {
      const Quad<T> a = coefficients.load(start + g * group_length<T>);
      const Quad<T> b = load_quad(tile.b + g * group_length<T>);
      maps[g] = compose<T>(a, b);
      rise = hn::Mul(rise, rise_of<T>(a));
      largest = hn::Max(largest, largest_magnitude<T>(b));
    }
    for (std::size_t g = 0; g < groups; ++g) {
      Affine<T> unused_prefix = maps[g];
      scan_maps(unused_prefix, maps[g]);
    }

    const T incoming = offset;
    SplitGain<double> through{1, 0};
    bool underflow = false;
    for (std::size_t g = 0; g < groups; ++g, start += group_length<T>) {
      const SplitGain<T> factor = coefficients.gain(hn::GetLane(maps[g].gain), start);
      offset = factor.step(offset, hn::GetLane(maps[g].offset));
      through = {through.base * factor.base,
                 through.rest * (double{factor.base} + factor.rest) + through.base * factor.rest};
      underflow |= factor.underflows();
    }

    meter.add_tile(product_of_lanes<T>(rise), std::abs(through.base + through.rest));
    if (HWY_UNLIKELY(underflow)) {
      const T term = std::max(std::abs(incoming), hn::GetLane(hn::MaxOfLanes(d, largest)));
      if (std::abs(offset) < visible_loss(term)) {
        offset = solve_serially(tile, incoming, discarded.data());
      }
    }
    if (gain.vanishes()) continue;
    if (HWY_UNLIKELY(underflow || through.underflows())) {
      gain = with_each_factor(gain, tile);
    } else {
      gain.multiply(through.base, through.rest);
    }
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

/// Whether a result is so small that a term lost to an underflowing gain could show in it.
template <class T>
HWY_INLINE bool loses_terms(const Quad<T>& b, const Quad<T>& x, T carry, T next_carry) {
  const LaneCube<T> d;
  const T term = std::max(std::abs(carry), hn::GetLane(hn::MaxOfLanes(d, largest_magnitude<T>(b))));
  auto smallest = hn::Set(d, std::abs(next_carry));
  for (const auto& results : x) smallest = hn::Min(smallest, hn::Abs(results));
  return !hn::AllFalse(d, hn::Lt(smallest, hn::Set(d, visible_loss(term))));
}

template <bool Constant, class T>
T solve(const Steps<T> steps, T carry, T* x) {
  struct Group {
    Quad<T> a;
    Quad<T> b;
    Affine<T> prefix;
    Affine<T> total;
  };
  const LaneCube<T> d;
  const GroupCoefficients<T, Constant> coefficients{steps};
  const auto repeated = hn::Set(d, steps.constant);
  const Quad<T> constant{repeated, repeated, repeated, repeated};
  std::array<Group, groups_per_tile<T>> tile;

  std::size_t start = 0;
  while (const std::size_t groups = groups_from(steps, start)) {
    for (std::size_t g = 0; g < groups; ++g) {
      if constexpr (!Constant) tile[g].a = coefficients.load(start + g * group_length<T>);
      tile[g].b = load_quad(steps.b + start + g * group_length<T>);
      tile[g].total = compose<T>(Constant ? constant : tile[g].a, tile[g].b);
    }
    for (std::size_t g = 0; g < groups; ++g) {
      Affine<T> prefix{hn::Set(d, 1), hn::Zero(d)};
      scan_maps(prefix, tile[g].total);
      tile[g].prefix = {prefix.gain, prefix.offset};
    }
    for (std::size_t g = 0; g < groups; ++g, start += group_length<T>) {
      prefetch_ahead(x + start, group_length<T> * sizeof(T));
      const Group& group = tile[g];
      Quad<T> solved;
      auto previous = group.prefix(hn::Set(d, carry));
      for (std::size_t k = 0; k < 4; ++k) {
        previous = solved[k] =
            hn::MulAdd(Constant ? constant[k] : group.a[k], previous, group.b[k]);
      }
      const SplitGain<T> gain = coefficients.gain(hn::GetLane(group.total.gain), start);
      const T next_carry = gain.step(carry, hn::GetLane(group.total.offset));
      if (HWY_UNLIKELY(gain.underflows() && loses_terms<T>(group.b, solved, carry, next_carry))) {
        carry = solve_serially(steps.part(start, group_length<T>), carry, x + start);
      } else {
        hn::StoreInterleaved4(solved[0], solved[1], solved[2], solved[3], d, x + start);
        carry = next_carry;
      }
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
