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

/// Doubles, until they span a vector, the windows of elements that end at each lane of `windows`.
/// `previous[j]` keeps the last vector's windows of length 2^j.
template <Builtin Op, std::size_t Level = 0, class D>
HWY_INLINE hn::Vec<D> widen_windows(D d, hn::Vec<D> windows, std::array<hn::Vec<D>, 5>& previous) {
  if constexpr ((1U << Level) < lanes_of<D>) {
    const auto earlier = earlier_lanes<1U << Level>(d, previous[Level], windows);
    previous[Level] = windows;
    return widen_windows<Op, Level + 1>(d, apply<Op>(d, earlier, windows), previous);
  } else {
    return windows;
  }
}

/// As scan_by_cube with a third fewer instructions: each result is the one a vector earlier, and
/// the window between them. Every lane has its own running total, so rounding would set them apart.
template <Builtin Op, class D, class T>
HWY_INLINE T scan_by_windows(D d, T state, const T* in, T* out, std::size_t count, bool exclusive) {
  std::array<hn::Vec<D>, 5> previous;
  previous.fill(hn::Set(d, identity<Op, T>()));
  auto totals = hn::Set(d, state);
  HWY_UNROLL(2)
  for (std::size_t i = 0; i < count; i += lanes_of<D>) {
    const auto next = apply<Op>(d, totals, widen_windows<Op>(d, hn::LoadU(d, in + i), previous));
    hn::StoreU(exclusive ? earlier_lanes<1>(d, totals, next) : next, d, out + i);
    totals = next;
  }
  return hn::GetLane(earlier_lanes<1>(d, totals, totals));
}

template <Builtin Op, class D, class T>
HWY_INLINE T scan_vectors(D d, T state, const T* in, T* out, std::size_t count, bool exclusive) {
  if constexpr (lanes_of<D> == 1 || (std::is_floating_point_v<T> && Op == Builtin::sum)) {
    return scan_by_cube<Op>(d, state, in, out, count, exclusive);
  } else {
    return scan_by_windows<Op>(d, state, in, out, count, exclusive);
  }
}

template <Builtin Op, class T>
void scan(const void* /*op*/, void* state, const void* in_bytes, void* out_bytes, std::size_t count,
          bool exclusive) {
  using D = TagFor<Op, T>;
  const auto* in = static_cast<const T*>(in_bytes);
  auto* out = static_cast<T*>(out_bytes);
  const std::size_t begin = lead_in(D{}, out, count);
  const std::size_t end = count - (count - begin) % lanes_of<D>;

  T carry = detail::load<T>(state);
  carry = scan_vectors<Op>(OneLane<T>{}, carry, in, out, begin, exclusive);
  carry = scan_vectors<Op>(D{}, carry, in + begin, out + begin, end - begin, exclusive);
  carry = scan_vectors<Op>(OneLane<T>{}, carry, in + end, out + end, count - end, exclusive);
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
