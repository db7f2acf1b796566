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
  prefetch_ahead(from, group_length<T> * sizeof(T));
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

/// In each lane, the product of the magnitudes above 1.
template <class T>
HWY_INLINE Vector<T> rise_of(const Quad<T>& a) {
  const auto one = hn::Set(LaneCube<T>{}, 1);
  auto product = hn::Max(hn::Abs(a[0]), one);
  for (std::size_t k = 1; k < 4; ++k) product = hn::Mul(product, hn::Max(hn::Abs(a[k]), one));
  return product;
}

/// Each lane's four steps as one map.
template <class T>
HWY_INLINE Affine<T> compose(const Quad<T>& a, const Quad<T>& b) {
  const Affine<T> first_half = Affine<T>{a[1], b[1]}.after({a[0], b[0]});
  return Affine<T>{a[3], b[3]}.after({a[2], b[2]}).after(first_half);
}

/// A product of coefficients, as base + rest.
template <class T>
struct SplitGain {
  T base;
  T rest;

  bool underflows() const { return std::abs(base) < std::numeric_limits<T>::min(); }
  T step(T carry, T offset) const { return base * carry + (rest * carry + offset); }
};

/// Below this, a result could show a term that an underflowing gain took from `largest`.
template <class T>
T visible_loss(T largest) {
  return largest * (std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon());
}

/// The coefficients of the groups. With a constant, what depends on them alone is worked out once.
template <class T, bool Constant>
class GroupCoefficients {
 public:
  HWY_INLINE explicit GroupCoefficients(const Steps<T>& steps) : a_(steps.a) {
    if constexpr (Constant) {
      constant_ = steps.constant;
      Affine<T> total = compose<T>(load(0), load(0));
      Affine<T> unused_prefix = total;
      scan_maps(unused_prefix, total);
      gain_ = split(hn::GetLane(total.gain), 0);
    }
  }

  /// Those of the group that begins at step `first`.
  HWY_INLINE Quad<T> load(std::size_t first) const {
    if constexpr (Constant) {
      const auto a = hn::Set(d, constant_);
      return {a, a, a, a};
    } else {
      return load_quad(a_ + first);
    }
  }

  /// Their product, given its plain rounded value.
  HWY_INLINE SplitGain<T> gain(T product, std::size_t first) const {
    return Constant ? gain_ : split(product, first);
  }

 private:
  static constexpr LaneCube<T> d{};

  /// A gain near ±1 is remembered for many groups, and equal groups round it the same way, so its
  /// error would add up as the serial loop's does not. Its distance from ±1 has digits to spare.
  HWY_INLINE SplitGain<T> split(T product, std::size_t first) const {
    const T rough_distance = std::abs(product) - 1;
    if (!(std::abs(rough_distance) < T{0.25})) return {product, 0};
    auto excess = hn::Zero(d);
    for (std::size_t i = 0; i < group_length<T>; i += hn::Lanes(d)) {
      const auto a = hn::Abs(Constant ? hn::Set(d, constant_) : hn::LoadU(d, a_ + first + i));
      excess = hn::MulAdd(excess, a, hn::Sub(a, hn::Set(d, 1)));
    }
    const T distance = compound_lanes<T>(excess);
    // Factors far from 1 can spoil the distance though their product is near.
    constexpr T tolerance = group_length<T> * std::numeric_limits<T>::epsilon();
    if (!(std::abs(rough_distance - distance) < tolerance)) return {product, 0};
    const T sign = std::copysign(T{1}, product);
    return {sign, sign * distance};
  }

  const T* a_;
  T constant_ = 0;
  SplitGain<T> gain_{};
};

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
