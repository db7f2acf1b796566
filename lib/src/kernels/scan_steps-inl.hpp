// Ways to scan one vector after another. Each takes the next vector, and returns its results.
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_SCAN_STEPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_SCAN_STEPS_INL
#undef XORCUBE_KERNELS_SCAN_STEPS_INL
#else
#define XORCUBE_KERNELS_SCAN_STEPS_INL
#endif

#include <xorcube/direction.hpp>

#include "kernels/lane_cube-inl.hpp"
#include "kernels/operators-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

/// The hypercube scan. Every lane of `total` ends as the combination of all, and `prefix` takes in
/// the lanes that precede it.
template <Builtin Op, Direction Way = Direction::forward, std::size_t Distance = 1, class D>
HWY_INLINE void scan_lanes(D d, hn::Vec<D>& prefix, hn::Vec<D>& total) {
  if constexpr (Distance < lanes_of<D>) {
    const auto neutral = hn::Set(d, identity<Op, hn::TFromD<D>>());
    const auto other = partner_lanes<Distance>(d, total);
    const auto upper = upper_lanes<Distance>(d);
    const auto preceding = Way == Direction::forward ? hn::IfThenElse(upper, other, neutral)
                                                     : hn::IfThenElse(upper, neutral, other);
    prefix = apply<Op>(d, preceding, prefix);
    total = apply<Op>(d, other, total);
    scan_lanes<Op, Way, 2 * Distance>(d, prefix, total);
  }
}

/// Only the last operation depends on the previous vector.
template <Builtin Op, class D, Direction Way = Direction::forward>
class ByCube {
  using T = hn::TFromD<D>;

 public:
  explicit ByCube(T state) : carry_(hn::Set(d, state)) {}

  HWY_INLINE hn::Vec<D> step(hn::Vec<D> total, bool exclusive) {
    auto prefix = exclusive ? hn::Set(d, identity<Op, T>()) : total;
    scan_lanes<Op, Way>(d, prefix, total);
    prefix = apply<Op>(d, carry_, prefix);
    carry_ = apply<Op>(d, carry_, total);
    return prefix;
  }

  HWY_INLINE T state() const { return hn::GetLane(carry_); }

 private:
  static constexpr D d{};
  hn::Vec<D> carry_;
};

// The rest take vectors of 16 or 32 bytes.
#if HWY_TARGET != HWY_SCALAR

template <class D>
inline constexpr bool two_halves = lanes_of<D> * sizeof(hn::TFromD<D>) == 32;

/// Fills each 16 bytes with their last lane.
template <class D>
HWY_INLINE hn::Vec<D> last_in_halves(D d, hn::Vec<D> v) {
  constexpr std::size_t size = sizeof(hn::TFromD<D>);
  const hn::Repartition<std::uint8_t, D> d8;
  const auto last = hn::Or(hn::And(hn::Iota(d8, 0), hn::Set(d8, size - 1)), hn::Set(d8, 16 - size));
  return hn::BitCast(d, hn::TableLookupBytes(hn::BitCast(d8, v), last));
}

/// The 16 bytes that come before each 16 of `v`, if `v` follows `previous`.
template <class D>
HWY_INLINE hn::Vec<D> preceding_halves([[maybe_unused]] D d, [[maybe_unused]] hn::Vec<D> v,
                                       hn::Vec<D> previous) {
  if constexpr (two_halves<D>) {
    return hn::ConcatLowerUpper(d, v, previous);
  } else {
    return previous;
  }
}

/// Moves lanes up within each 16 bytes, and fills in the identity.
template <Builtin Op, int Bytes, class D>
HWY_INLINE hn::Vec<D> shift_in_halves(D d, hn::Vec<D> v) {
  return hn::CombineShiftRightBytes<16 - Bytes>(d, v, hn::Set(d, identity<Op, hn::TFromD<D>>()));
}

template <Builtin Op, int Bytes, class D>
HWY_INLINE hn::Vec<D> scan_in_halves(D d, hn::Vec<D> v) {
  if constexpr (Bytes < 16) {
    return scan_in_halves<Op, 2 * Bytes>(d, apply<Op>(d, shift_in_halves<Op, Bytes>(d, v), v));
  } else {
    return v;
  }
}

/// As ByCube in fewer instructions: each 16 bytes are scanned alone, and have their own running
/// total of what precedes them. Rounding would set those totals apart.
template <Builtin Op, class D>
class ByHalves {
  using T = hn::TFromD<D>;

 public:
  explicit ByHalves(T state) : before_(hn::Set(d, state)), totals_(hn::Set(d, identity<Op, T>())) {}

  HWY_INLINE hn::Vec<D> step(hn::Vec<D> v, bool exclusive) {
    v = scan_in_halves<Op, sizeof(T)>(d, v);
    const auto totals = last_in_halves(d, v);
    before_ = advanced(totals);
    totals_ = totals;
    return apply<Op>(d, before_, exclusive ? shift_in_halves<Op, sizeof(T)>(d, v) : v);
  }

  HWY_INLINE T state() const { return hn::GetLane(advanced(totals_)); }

 private:
  /// What precedes each half of the next vector, whose halves have these totals.
  HWY_INLINE hn::Vec<D> advanced(hn::Vec<D> totals) const {
    const auto between = preceding_halves(d, totals, totals_);
    return apply<Op>(d, before_, two_halves<D> ? apply<Op>(d, totals_, between) : between);
  }

  static constexpr D d{};
  hn::Vec<D> before_;
  hn::Vec<D> totals_;  // of the last vector's halves
};

/// Takes two vectors at a time, and replaces them with their results.
template <class Steps>
struct InTurn : Steps {
  using Steps::Steps;

  template <class V>
  HWY_INLINE void step_two(V& first, V& second, bool exclusive) {
    first = Steps::step(first, exclusive);
    second = Steps::step(second, exclusive);
  }
};

/// Likewise for sums of 64-bit integers, four to a vector. It scans only the sums of neighbours,
/// which lie in the order 0, 2, 1, 3, and finds the other results by subtraction. Each running
/// total grows by the last four of those sums.
template <class D>
class ByPairs {
  using V = hn::Vec<D>;

 public:
  explicit ByPairs(std::uint64_t state)
      : totals_(hn::Set(d, state)), pairs_(hn::Zero(d)), fours_(hn::Zero(d)) {}

  HWY_INLINE void step_two(V& first, V& second, bool exclusive) {
    const V odd = hn::InterleaveUpper(d, first, second);
    const V pairs = hn::Add(hn::InterleaveLower(d, first, second), odd);
    const V fours = hn::Add(pairs, hn::CombineShiftRightBytes<8>(d, pairs, pairs_));
    const V others =
        hn::ConcatLowerUpper(d, fours, hn::CombineShiftRightBytes<8>(d, fours, fours_));
    totals_ = hn::Add(totals_, hn::Add(fours, others));
    pairs_ = pairs;
    fours_ = fours;
    const V middle = hn::Sub(totals_, odd);
    const V left = exclusive ? hn::Sub(totals_, pairs) : middle;
    const V right = exclusive ? middle : totals_;
    first = hn::InterleaveLower(d, left, right);
    second = hn::InterleaveUpper(d, left, right);
  }

  HWY_INLINE std::uint64_t state() const { return hn::GetLane(hn::Reverse(d, totals_)); }

 private:
  static constexpr D d{};
  V totals_;
  V pairs_;  // these two of the last step
  V fours_;
};

/// A lane takes in those before it for as long as it is open: no flag lies in between.
template <Builtin Op, class D>
class BySegments {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

 public:
  /// Each segment starts from `init`, which is the identity unless the scan is exclusive.
  BySegments(T state, T init) : carry_(hn::Set(d, state)), init_(hn::Set(d, init)) {}

  HWY_INLINE V step(V v, hn::Mask<D> unflagged, bool exclusive) {
    const auto everywhere = hn::VecFromMask(d, hn::FirstN(d, lanes_of<D>));
    if (exclusive) v = hn::IfThenElse(unflagged, v, apply<Op>(d, init_, v));
    V open = hn::VecFromMask(d, unflagged);
    spread<sizeof(T)>(v, open, everywhere);
    if constexpr (two_halves<D>) {
      v = take_in(v, open, preceding_halves(d, last_in_halves(d, v), neutral()));
      open = hn::And(open, preceding_halves(d, last_in_halves(d, open), everywhere));
    }
    v = take_in(v, open, carry_);
    const V shifted =
        hn::CombineShiftRightBytes<16 - sizeof(T)>(d, v, preceding_halves(d, v, carry_));
    carry_ = last_in_halves(d, v);
    if constexpr (two_halves<D>) carry_ = hn::ConcatUpperUpper(d, carry_, carry_);
    return exclusive ? hn::IfThenElse(unflagged, shifted, init_) : v;
  }

  HWY_INLINE T state() const { return hn::GetLane(carry_); }

 private:
  static HWY_INLINE V neutral() { return hn::Set(d, identity<Op, T>()); }

  static HWY_INLINE V take_in(V v, V open, V earlier) {
    return hn::IfThenElse(hn::MaskFromVec(open), apply<Op>(d, earlier, v), v);
  }

  template <int Bytes>
  static HWY_INLINE void spread(V& v, V& open, V everywhere) {
    if constexpr (Bytes < 16) {
      v = take_in(v, open, shift_in_halves<Op, Bytes>(d, v));
      open = hn::And(open, hn::CombineShiftRightBytes<16 - Bytes>(d, open, everywhere));
      spread<2 * Bytes>(v, open, everywhere);
    }
  }

  static constexpr D d{};
  V carry_;
  V init_;
};

#endif

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
