// Adding 1.5·2^52·u to a small enough double rounds it to a multiple of u, and leaves that multiple
// in the low bits of the sum. So a tile is cut into slices of 51 bits, from its largest exponent
// downward, and each slice is summed in integer lanes. Ordinary data is used up in one pass.
#include "kernels/exact_sum.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/exact_sum.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Words = hn::RebindToUnsigned<Doubles>;

constexpr std::size_t lanes = hn::MaxLanes(Doubles{});
/// Short enough for a slice's sum to fit a word, and for the tile to stay in the first cache.
constexpr std::size_t tile_length = 512;
/// A tile is a multiple of this: four of the widest vectors of floats.
constexpr std::size_t tile_step = 64;
constexpr int slice_bits = 51;
/// Above this the pivot could overflow.
constexpr double largest_sliced = 0x1p1020;

/// The sum of the parts of values that are multiples of one unit.
class Slice {
 public:
  /// For values of at most 2^bound.
  explicit Slice(int bound)
      : unit_(std::max(bound - slice_bits + 1, LongAccumulator::lowest_exponent)),
        pivot_bits_((static_cast<std::uint64_t>(unit_ + 52 + 1023) << 52) | (1ULL << 51)),
        pivot_(hn::Set(Doubles{}, std::bit_cast<double>(pivot_bits_))),
        sum_(hn::Zero(Words{})) {}

  /// The slice for what this one leaves.
  Slice next() const { return Slice{unit_ - 1}; }

  /// Returns what is left of `values`, which is exact.
  HWY_INLINE hn::Vec<Doubles> take(hn::Vec<Doubles> values) {
    const auto shifted = hn::Add(values, pivot_);
    sum_ = hn::Add(sum_, hn::BitCast(Words{}, shifted));
    return hn::Sub(values, hn::Sub(shifted, pivot_));
  }

  HWY_INLINE void add_to(LongAccumulator& sum, std::size_t count) const {
    const std::uint64_t multiple = hn::GetLane(hn::SumOfLanes(Words{}, sum_)) - count * pivot_bits_;
    sum.add(static_cast<std::int64_t>(multiple), unit_);
  }

 private:
  int unit_;  // its exponent
  std::uint64_t pivot_bits_;
  hn::Vec<Doubles> pivot_;
  hn::Vec<Words> sum_;
};

/// The largest magnitude with its mantissa cleared: infinite if any value is not finite.
template <class T>
HWY_INLINE double leading_power(const T* values, std::size_t count) {
  const hn::ScalableTag<T> d;
  const auto exponent_mask = hn::Set(d, std::numeric_limits<T>::infinity());
  std::array largest{hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  for (std::size_t i = 0; i < count;) {
    for (auto& power : largest) {
      power = hn::Max(power, hn::And(hn::LoadU(d, values + i), exponent_mask));
      i += hn::Lanes(d);
    }
  }
  const auto all = hn::Max(hn::Max(largest[0], largest[1]), hn::Max(largest[2], largest[3]));
  return std::max(hn::GetLane(hn::MaxOfLanes(d, all)), std::numeric_limits<T>::min());
}

HWY_INLINE hn::Vec<Doubles> load_doubles(const double* from) { return hn::LoadU(Doubles{}, from); }

HWY_INLINE hn::Vec<Doubles> load_doubles(const float* from) {
  return hn::PromoteTo(Doubles{}, hn::LoadU(hn::Rebind<float, Doubles>{}, from));
}

/// Moves the leading bits of a tile into `sum`: one slice of floats, two of doubles. Returns
/// whether anything is left in `rest`, which may be `values`. Meanwhile fetches as much from
/// `upcoming`.
template <class T>
bool add_leading_bits(LongAccumulator& sum, const T* values, std::size_t count, double* rest,
                      const T* upcoming) {
  const double power = leading_power(values, count);
  if (power > largest_sliced) {
    for (std::size_t i = 0; i < count; ++i) sum.add(values[i]);
    return false;
  }

  constexpr bool two_slices = std::is_same_v<T, double>;
  constexpr std::size_t line = 64 / sizeof(T);
  Slice high{static_cast<int>(std::bit_cast<std::uint64_t>(power) >> 52) - 1023 + 1};
  Slice low = high.next();
  auto any_left = hn::Zero(Doubles{});
  for (std::size_t start = 0; start < count; start += line) {
    hwy::Prefetch(upcoming + start);
    for (std::size_t i = 0; i < line; i += lanes) {
      auto left = high.take(load_doubles(values + start + i));
      if constexpr (two_slices) left = low.take(left);
      hn::Store(left, Doubles{}, rest + start + i);
      any_left = hn::Or(any_left, left);
    }
  }
  high.add_to(sum, count);
  if constexpr (two_slices) low.add_to(sum, count);
  return !hn::AllTrue(Doubles{}, hn::Eq(any_left, hn::Zero(Doubles{})));
}

template <class T>
void add_block(LongAccumulator& sum, std::span<const T> values) {
  HWY_ALIGN double rest[tile_length];
  while (values.size() >= tile_step) {
    const std::size_t count = std::min(tile_length, values.size() / tile_step * tile_step);
    const T* upcoming = values.data() + std::min(2 * tile_length, values.size() - count);
    bool more = add_leading_bits(sum, values.data(), count, rest, upcoming);
    while (more) more = add_leading_bits<double>(sum, rest, count, rest, rest);
    values = values.subspan(count);
  }
  for (const T value : values) sum.add(value);
}

}  // namespace

void add_floats(LongAccumulator& sum, std::span<const float> values) { add_block(sum, values); }
void add_doubles(LongAccumulator& sum, std::span<const double> values) { add_block(sum, values); }

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(add_floats);
HWY_EXPORT(add_doubles);

void add_exactly(LongAccumulator& sum, std::span<const float> values) {
  HWY_DYNAMIC_DISPATCH(add_floats)(sum, values);
}

void add_exactly(LongAccumulator& sum, std::span<const double> values) {
  HWY_DYNAMIC_DISPATCH(add_doubles)(sum, values);
}

}  // namespace xorcube::kernels
#endif
