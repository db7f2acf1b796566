// Steps are taken in groups, in which each lane holds four in a row. A lane composes its four into
// one map x ↦ gain·x + offset, a scan over the lanes gives each its starting value, and it then
// runs its four as the serial loop would. Only one multiply-add per group waits for the previous
// group. Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_STEP_GROUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_STEP_GROUP_INL
#undef XORCUBE_KERNELS_STEP_GROUP_INL
#else
#define XORCUBE_KERNELS_STEP_GROUP_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kernels/lane_cube-inl.hpp"
#include "kernels/recurrence.hpp"
#include "kernels/stream.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

template <class T>
using Vector = hn::Vec<LaneCube<T>>;

/// Element k holds step k of each lane.
template <class T>
using Quad = std::array<Vector<T>, 4>;

template <class T>
constexpr std::size_t group_length = 4 * lanes_of<LaneCube<T>>;

template <class T>
HWY_INLINE Quad<T> load_quad(const T* from) {
  Quad<T> quad;
  hn::LoadInterleaved4(LaneCube<T>{}, from, quad[0], quad[1], quad[2], quad[3]);
  return quad;
}

/// x ↦ gain·x + offset, in each lane.
template <class T>
struct Affine {
  Vector<T> gain;
  Vector<T> offset;

  HWY_INLINE Vector<T> operator()(Vector<T> x) const { return hn::MulAdd(gain, x, offset); }
  HWY_INLINE Affine after(const Affine& first) const {
    return {hn::Mul(gain, first.gain), (*this)(first.offset)};
  }
};

/// The hypercube scan. `total` ends as all lanes' maps composed, and `prefix` as those below.
template <std::size_t Distance = 1, class T>
HWY_INLINE void scan_maps(Affine<T>& prefix, Affine<T>& total) {
  const LaneCube<T> d;
  if constexpr (Distance < lanes_of<LaneCube<T>>) {
    const auto upper = upper_lanes<Distance>(d);
    const Affine<T> other{partner_lanes<Distance>(d, total.gain),
                          partner_lanes<Distance>(d, total.offset)};
    const Affine<T> below{hn::IfThenElse(upper, other.gain, hn::Set(d, 1)),
                          hn::IfThenElseZero(upper, other.offset)};
    prefix = Distance == 1 ? below : prefix.after(below);
    total = {hn::Mul(total.gain, other.gain),
             hn::IfThenElse(upper, total(other.offset), other(total.offset))};
    scan_maps<2 * Distance>(prefix, total);
  }
}

/// The product of all lanes' 1 + excess, less 1.
template <class T, std::size_t Distance = 1>
HWY_INLINE T compound_lanes(Vector<T> excess) {
  if constexpr (Distance < lanes_of<LaneCube<T>>) {
    const auto other = partner_lanes<Distance>(LaneCube<T>{}, excess);
    return compound_lanes<T, 2 * Distance>(hn::Add(hn::MulAdd(excess, other, other), excess));
  } else {
    return hn::GetLane(excess);
  }
}

template <class T>
HWY_INLINE Vector<T> largest_magnitude(const Quad<T>& quad) {
  return hn::Max(hn::Max(hn::Abs(quad[0]), hn::Abs(quad[1])),
                 hn::Max(hn::Abs(quad[2]), hn::Abs(quad[3])));
}

/// The product of a group's coefficients, as base + rest.
template <class T>
struct GroupGain {
  T base;
  T rest;

  bool underflows() const { return std::abs(base) < std::numeric_limits<T>::min(); }
};

/// A gain near ±1 is remembered for many groups, and equal groups round it the same way, so its
/// error would add up as the serial loop's does not. Its distance from ±1 has digits to spare.
template <class T>
HWY_INLINE GroupGain<T> refine_gain(T product, const Quad<T>& a) {
  if (!(std::abs(product) > T{0.5} && std::abs(product) < 2)) return {product, 0};
  const auto one = hn::Set(LaneCube<T>{}, 1);
  auto excess = hn::Sub(hn::Abs(a[0]), one);
  for (std::size_t k = 1; k < 4; ++k) {
    excess = hn::MulAdd(excess, hn::Abs(a[k]), hn::Sub(hn::Abs(a[k]), one));
  }
  const T distance = compound_lanes<T>(excess);
  // Factors far from 1 can spoil the distance though their product is near.
  constexpr T tolerance = group_length<T> * std::numeric_limits<T>::epsilon();
  if (!(std::abs(std::abs(product) - 1 - distance) < tolerance)) return {product, 0};
  const T sign = std::copysign(T{1}, product);
  return {sign, sign * distance};
}

/// What depends on a group's coefficients alone. With a constant, one serves all groups.
template <class T>
struct GroupCoefficients {
  Quad<T> a;
  GroupGain<T> gain;

  /// In each lane, the product of the magnitudes above 1.
  HWY_INLINE Vector<T> rise() const {
    const auto one = hn::Set(LaneCube<T>{}, 1);
    auto product = hn::Max(hn::Abs(a[0]), one);
    for (std::size_t k = 1; k < 4; ++k) product = hn::Mul(product, hn::Max(hn::Abs(a[k]), one));
    return product;
  }
};

/// A few groups. One group is a long chain of dependent instructions, so each stage runs on all of
/// them before the next begins, and the processor overlaps them.
template <class T, bool Constant>
class GroupBatch {
 public:
  static constexpr std::size_t length = 128;

  HWY_INLINE explicit GroupBatch(T constant) {
    if constexpr (Constant) {
      coefficients_[0].a.fill(hn::Set(d, constant));
      Affine<T> total = compose(coefficients_[0].a, coefficients_[0].a);
      Affine<T> unused_prefix = total;
      scan_maps(unused_prefix, total);
      coefficients_[0].gain = refine_gain(hn::GetLane(total.gain), coefficients_[0].a);
    }
  }

  /// Takes whole groups from `start` on, and returns how many.
  HWY_INLINE std::size_t load(const Steps<T>& steps, std::size_t start) {
    const std::size_t count = std::min(length, steps.count - start) / group_length<T>;
    for (std::size_t g = 0; g < count; ++g) {
      const std::size_t first = start + g * group_length<T>;
      if constexpr (!Constant) coefficients_[g].a = load_and_prefetch(steps.a + first);
      groups_[g].b = load_and_prefetch(steps.b + first);
      groups_[g].total = compose(coefficients(g).a, groups_[g].b);
    }
    for (std::size_t g = 0; g < count; ++g) {
      Affine<T> total = groups_[g].total;
      Affine<T> prefix{hn::Set(d, 1), hn::Zero(d)};
      scan_maps(prefix, total);
      groups_[g].prefix = prefix;
      groups_[g].total = total;
    }
    for (std::size_t g = 0; !Constant && g < count; ++g) {
      coefficients_[g].gain = refine_gain(hn::GetLane(groups_[g].total.gain), coefficients_[g].a);
    }
    return count;
  }

  const GroupCoefficients<T>& coefficients(std::size_t g) const {
    return coefficients_[Constant ? 0 : g];
  }

  HWY_INLINE Vector<T> largest_b(std::size_t g) const { return largest_magnitude<T>(groups_[g].b); }

  HWY_INLINE T carry_after(std::size_t g, T carry) const {
    const GroupGain<T> gain = coefficients(g).gain;
    return gain.base * carry + (gain.rest * carry + hn::GetLane(groups_[g].total.offset));
  }

  HWY_INLINE Quad<T> solution(std::size_t g, T carry) const {
    Quad<T> x;
    auto previous = groups_[g].prefix(hn::Set(d, carry));
    for (std::size_t k = 0; k < 4; ++k) {
      previous = x[k] = hn::MulAdd(coefficients(g).a[k], previous, groups_[g].b[k]);
    }
    return x;
  }

  /// Whether some result is so small that a term lost to an underflowing gain could show in it.
  HWY_INLINE bool loses_terms(std::size_t g, T carry) const {
    using Limits = std::numeric_limits<T>;
    if (HWY_LIKELY(!coefficients(g).gain.underflows())) return false;
    const T largest = std::max(std::abs(carry), hn::GetLane(hn::MaxOfLanes(d, largest_b(g))));
    const auto visible = hn::Set(d, largest * (Limits::min() / Limits::epsilon()));
    auto smallest = hn::Set(d, std::abs(carry_after(g, carry)));
    for (const auto& x : solution(g, carry)) smallest = hn::Min(smallest, hn::Abs(x));
    return !hn::AllFalse(d, hn::Lt(smallest, visible));
  }

 private:
  static constexpr LaneCube<T> d{};
  static constexpr std::size_t capacity = length / group_length<T>;

  struct Group {
    Quad<T> b;
    Affine<T> prefix;
    Affine<T> total;
  };

  static HWY_INLINE Quad<T> load_and_prefetch(const T* from) {
    prefetch_ahead(from, group_length<T> * sizeof(T));
    return load_quad(from);
  }

  static HWY_INLINE Affine<T> compose(const Quad<T>& a, const Quad<T>& b) {
    const Affine<T> first_half = Affine<T>{a[1], b[1]}.after({a[0], b[0]});
    return Affine<T>{a[3], b[3]}.after({a[2], b[2]}).after(first_half);
  }

  std::array<GroupCoefficients<T>, Constant ? 1 : capacity> coefficients_;
  std::array<Group, capacity> groups_;
};

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
