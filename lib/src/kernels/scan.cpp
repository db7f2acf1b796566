#include "kernels/scan.hpp"

#include <algorithm>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scan.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lane_cube-inl.hpp"
#include "kernels/operators-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

template <class T>
using OneLane = hn::CappedTag<T, 1>;

/// Products take one lane unless they are of 32-bit integers. Other integers have no vector
/// multiply, and regrouped floats overflow: of 2, ½, 2, ½, … one lane would get every 2.
template <Builtin Op, class T>
using TagFor = std::conditional_t<Op == Builtin::product && !std::is_same_v<T, std::uint32_t>,
                                  OneLane<T>, LaneCube<T>>;

/// How many elements to take singly so that the rest are aligned. None of floating point, whose
/// rounding must not depend on an address.
template <class D, class T>
std::size_t lead_in(D /*d*/, const T* data, std::size_t count) {
  if (std::is_floating_point_v<T>) return 0;
  return std::min(count, -reinterpret_cast<std::uintptr_t>(data) / sizeof(T) % lanes_of<D>);
}

/// The hypercube scan. Every lane of `total` ends as the combination of all, and `prefix` takes in
/// the lanes below it.
template <Builtin Op, std::size_t Distance = 1, class D>
HWY_INLINE void scan_lanes(D d, hn::Vec<D>& prefix, hn::Vec<D>& total) {
  if constexpr (Distance < lanes_of<D>) {
    constexpr auto neutral = identity<Op, hn::TFromD<D>>();
    const auto other = partner_lanes<Distance>(d, total);
    const auto upper = upper_lanes<Distance>(d);
    prefix = apply<Op>(d, hn::IfThenElse(upper, other, hn::Set(d, neutral)), prefix);
    total = apply<Op>(d, other, total);
    scan_lanes<Op, 2 * Distance>(d, prefix, total);
  }
}

/// `count` is a multiple of the lanes. Only the last step depends on the previous vector.
template <Builtin Op, class D, class T>
HWY_NOINLINE T scan_by_cube(D d, T state, const T* in, T* out, std::size_t count, bool exclusive) {
  auto carry = hn::Set(d, state);
  for (std::size_t i = 0; i < count; i += lanes_of<D>) {
    auto total = hn::LoadU(d, in + i);
    auto prefix = exclusive ? hn::Set(d, identity<Op, T>()) : total;
    scan_lanes<Op>(d, prefix, total);
    hn::StoreU(apply<Op>(d, carry, prefix), d, out + i);
    carry = apply<Op>(d, carry, total);
  }
  return hn::GetLane(carry);
}

#if HWY_TARGET != HWY_SCALAR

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

/// As scan_by_cube in fewer instructions: each 16 bytes are scanned alone, and have their own
/// running total of what precedes them. Rounding would set those totals apart.
template <Builtin Op, class D, class T>
HWY_INLINE T scan_by_halves(D d, T state, const T* in, T* out, std::size_t count, bool exclusive) {
  constexpr bool two_halves = lanes_of<D> * sizeof(T) == 32;
  const hn::Repartition<std::uint8_t, D> d8;
  const auto last_lane =
      hn::Or(hn::And(hn::Iota(d8, 0), hn::Set(d8, sizeof(T) - 1)), hn::Set(d8, 16 - sizeof(T)));
  auto before = hn::Set(d, state);
  auto previous = hn::Set(d, identity<Op, T>());  // the totals of the last vector's halves
  HWY_UNROLL(2)
  for (std::size_t i = 0; i < count; i += lanes_of<D>) {
    const auto scanned = scan_in_halves<Op, sizeof(T)>(d, hn::LoadU(d, in + i));
    const auto totals = hn::BitCast(d, hn::TableLookupBytes(hn::BitCast(d8, scanned), last_lane));
    if constexpr (two_halves) {
      previous = apply<Op>(d, previous, hn::ConcatLowerUpper(d, totals, previous));
    }
    before = apply<Op>(d, before, previous);
    previous = totals;
    const auto own = exclusive ? shift_in_halves<Op, sizeof(T)>(d, scanned) : scanned;
    hn::StoreU(apply<Op>(d, before, own), d, out + i);
  }
  if constexpr (two_halves) {
    previous = apply<Op>(d, previous, hn::ConcatLowerUpper(d, previous, previous));
  }
  return hn::GetLane(apply<Op>(d, before, previous));
}

#endif

template <Builtin Op, class T>
void scan(const void* /*op*/, void* state, const void* in_bytes, void* out_bytes, std::size_t count,
          bool exclusive) {
  using D = TagFor<Op, T>;
  const auto* in = static_cast<const T*>(in_bytes);
  auto* out = static_cast<T*>(out_bytes);
  const std::size_t begin = lead_in(D{}, out, count);
  const std::size_t end = count - (count - begin) % lanes_of<D>;

  T carry = detail::load<T>(state);
  carry = scan_by_cube<Op>(OneLane<T>{}, carry, in, out, begin, exclusive);
  if constexpr (lanes_of<D> == 1 || (std::is_floating_point_v<T> && Op == Builtin::sum)) {
    carry = scan_by_cube<Op>(D{}, carry, in + begin, out + begin, end - begin, exclusive);
  } else {
    carry = scan_by_halves<Op>(D{}, carry, in + begin, out + begin, end - begin, exclusive);
  }
  carry = scan_by_cube<Op>(OneLane<T>{}, carry, in + end, out + end, count - end, exclusive);
  detail::store_at(state, 0, carry);
}

template <Builtin Op, class T>
HWY_NOINLINE T fold_singly(T state, const T* in, std::size_t count) {
  const OneLane<T> d;
  auto total = hn::Set(d, state);
  for (std::size_t i = 0; i < count; ++i) total = apply<Op>(d, total, hn::LoadU(d, in + i));
  return hn::GetLane(total);
}

/// Reads four runs of `run` elements side by side, which keeps more of memory's latency in flight.
/// `run` is a multiple of two vectors.
template <Builtin Op, class D, class T>
HWY_INLINE T fold_four_runs(D d, const T* in, std::size_t run) {
  std::array<hn::Vec<D>, 4> totals;
  totals.fill(hn::Set(d, identity<Op, T>()));
  for (std::size_t i = 0; i < run; i += 2 * lanes_of<D>) {
    for (std::size_t k = 0; k < totals.size(); ++k) {
      const T* next = in + k * run + i;
      const auto pair = apply<Op>(d, hn::LoadU(d, next), hn::LoadU(d, next + lanes_of<D>));
      totals[k] = apply<Op>(d, totals[k], pair);
    }
  }
  auto total = apply<Op>(d, apply<Op>(d, totals[0], totals[1]), apply<Op>(d, totals[2], totals[3]));
  auto unused_prefix = total;
  scan_lanes<Op>(d, unused_prefix, total);
  return hn::GetLane(total);
}

/// A multiple of `step`, up to a quarter of `count`. Long runs start a quarter of a page apart, so
/// that they do not compete for the same sets of the cache.
HWY_MAYBE_UNUSED std::size_t run_length(std::size_t count, std::size_t step,
                                        std::size_t element_size) {
  const std::size_t page = 4096 / element_size;
  const std::size_t quarter = count / 4;
  return quarter < 16 * page ? quarter / step * step : quarter / page * page - page / 4;
}

template <Builtin Op, class T>
void fold(const void* /*op*/, void* state, const void* in_bytes, std::size_t count) {
  using D = TagFor<Op, T>;
  const auto* in = static_cast<const T*>(in_bytes);
  T total = detail::load<T>(state);
  std::size_t done = 0;
  if constexpr (lanes_of<D> > 1) {
    done = lead_in(D{}, in, count);
    total = fold_singly<Op>(total, in, done);
    while (const std::size_t run = run_length(count - done, 2 * lanes_of<D>, sizeof(T))) {
      const T runs = fold_four_runs<Op>(D{}, in + done, run);
      total = fold_singly<Op>(total, &runs, 1);
      done += 4 * run;
    }
  }
  detail::store_at(state, 0, fold_singly<Op>(total, in + done, count - done));
}

struct Kernels {
  template <Builtin Op, class T>
  static constexpr ScanKernels of{&fold<Op, T>, &scan<Op, T>};
};

}  // namespace

void fill_scan_table(ScanTable& table) { table = kernel_table<ScanKernels, Kernels>(); }

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(fill_scan_table);

ScanTable resolve_scan_table() {
  ScanTable table;
  HWY_DYNAMIC_DISPATCH(fill_scan_table)(table);
  return table;
}

}  // namespace xorcube::kernels
#endif
