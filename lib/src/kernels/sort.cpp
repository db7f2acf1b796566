#include "kernels/sort.hpp"

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sort.cpp"
#include <hwy/foreach_target.h>

#include "kernels/merge-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

/// Calls `visit(tag, index)` for whole vectors, and then for single lanes.
template <class T, class Visit>
HWY_INLINE void for_each_vector(std::size_t count, Visit visit) {
  const hn::ScalableTag<T> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) visit(d, i);
  for (; i < count; ++i) visit(hn::CappedTag<T, 1>{}, i);
}

template <class D>
HWY_INLINE hn::Vec<D> broadcast(D d, std::uint64_t bits) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(bits));
}

/// Its own inverse, since `mask` spares the sign.
template <class D>
HWY_INLINE hn::Vec<D> fold_negative(D d, hn::Vec<D> v, std::uint64_t mask) {
  const hn::RebindToSigned<D> signed_lanes;
  const auto negative = hn::BitCast(d, hn::BroadcastSignBit(hn::BitCast(signed_lanes, v)));
  return hn::Xor(v, hn::And(negative, broadcast(d, mask)));
}

template <class D>
HWY_INLINE hn::Vec<D> to_keys(D d, hn::Vec<D> numbers, KeyCode code) {
  const auto folded = fold_negative(d, numbers, code.fold);
  return hn::Sub(hn::Xor(folded, broadcast(d, code.flip)), broadcast(d, code.shift));
}

template <class Bits>
void encode(void* numbers, std::size_t count, KeyCode code) {
  auto* bits = static_cast<Bits*>(numbers);
  for_each_vector<Bits>(count, [=](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(to_keys(d, hn::LoadU(d, bits + i), code), d, bits + i);
  });
}

template <class Bits>
void decode(void* keys, std::size_t count, KeyCode code) {
  auto* bits = static_cast<Bits*>(keys);
  for_each_vector<Bits>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto key = hn::LoadU(d, bits + i);
    const auto folded = hn::Xor(hn::Add(key, broadcast(d, code.shift)), broadcast(d, code.flip));
    hn::StoreU(fold_negative(d, folded, code.fold), d, bits + i);
  });
}

/// Sifts up to 64 numbers. Few are kept, so walking one mask beats compressing each vector.
template <class D, class Key>
HWY_INLINE void sift_group(D d, const Key* numbers, std::size_t count, KeyCode code, Key low,
                           Key high, Key* out, detail::Sifted& sifted) {
  std::array<Key, 64> keys;
  std::uint64_t kept = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto key = to_keys(d, hn::LoadU(d, numbers + i), code);
    const auto above_low = hn::Gt(key, hn::Set(d, low));
    sifted.below_low += hn::CountTrue(d, hn::Lt(key, hn::Set(d, low)));
    sifted.up_to_low += hn::Lanes(d) - hn::CountTrue(d, above_low);
    sifted.up_to_high += hn::Lanes(d) - hn::CountTrue(d, hn::Gt(key, hn::Set(d, high)));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::And(above_low, hn::Lt(key, hn::Set(d, high))),
                      reinterpret_cast<std::uint8_t*>(&bits));
    kept |= bits << i;
    hn::StoreU(key, d, keys.data() + i);
  }
  for (; kept != 0; kept &= kept - 1) out[sifted.between++] = keys[std::countr_zero(kept)];
}

template <class Key>
detail::Sifted sift(const void* numbers, std::size_t count, KeyCode code, std::int64_t low,
                    std::int64_t high, void* out) {
  constexpr std::size_t group = 64;
  const auto* in = static_cast<const Key*>(numbers);
  detail::Sifted sifted;
  const auto sift_next = [&](auto d, std::size_t length) HWY_ATTR {
    sift_group(d, in, length, code, static_cast<Key>(low), static_cast<Key>(high),
               static_cast<Key*>(out), sifted);
    in += length;
  };
  for (; count >= group; count -= group) sift_next(hn::CappedTag<Key, group>{}, group);
  sift_next(hn::CappedTag<Key, 1>{}, count);
  return {sifted.below_low, sifted.up_to_low, sifted.between, sifted.up_to_high};
}

template <class Float>
bool any_nan_or_negative_zero(const void* numbers, std::size_t count) {
  using Bits = hwy::MakeSigned<Float>;
  using Limits = std::numeric_limits<Bits>;
  constexpr auto infinity = std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
  const auto* bits = static_cast<const Bits*>(numbers);
  bool found = false;
  for_each_vector<Bits>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto v = hn::LoadU(d, bits + i);
    const auto nan = hn::Gt(hn::And(v, hn::Set(d, Limits::max())), hn::Set(d, infinity));
    found |= !hn::AllFalse(d, hn::Or(nan, hn::Eq(v, hn::Set(d, Limits::min()))));
  });
  return found;
}

detail::KeyRange range(const std::int64_t* keys, std::size_t count) {
  using Limits = std::numeric_limits<std::int64_t>;
  const hn::ScalableTag<std::int64_t> d;
  auto least = hn::Set(d, Limits::max());
  auto most = hn::Set(d, Limits::min());
  const auto include = [&](auto low, auto high) HWY_ATTR {
    order(low, high);
    least = hn::Min(least, low);
    most = hn::Max(most, high);
  };
  std::size_t i = 0;
  for (; i + 2 * hn::Lanes(d) <= count; i += 2 * hn::Lanes(d)) {
    include(hn::LoadU(d, keys + i), hn::LoadU(d, keys + i + hn::Lanes(d)));
  }
  for (; i < count; ++i) include(hn::Set(d, keys[i]), hn::Set(d, keys[i]));
  return {hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, most))};
}

template <bool Logarithmic>
void digits_on_scale(const std::int64_t* keys, std::size_t count, detail::Digit digit,
                     std::uint16_t* out) {
  const auto middle = static_cast<std::int64_t>(digit.range.least + digit.range.width() / 2);
  const std::uint64_t top = digit.top_measure();
  for_each_vector<std::int64_t>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto least = hn::Set(d, digit.range.least);
    const auto most = hn::Set(d, digit.range.most);
    const auto inside = hn::Min(hn::Max(hn::LoadU(d, keys + i), least), most);
    auto measure = hn::Sub(inside, least);
    if constexpr (Logarithmic) {
      const hn::RebindToFloat<decltype(d)> real;
      const auto upper = hn::Gt(inside, hn::Set(d, middle));
      const auto distance = hn::IfThenElse(upper, hn::Sub(most, inside), measure);
      const auto knee = hn::Set(real, digit.knee);
      const auto logarithm = hn::Sub(hn::BitCast(d, hn::Add(hn::ConvertTo(real, distance), knee)),
                                     hn::BitCast(d, knee));
      measure = hn::IfThenElse(upper, hn::Sub(broadcast(d, top), logarithm), logarithm);
    }
    const hn::RebindToUnsigned<decltype(d)> bits;
    const hn::Rebind<std::uint16_t, decltype(d)> narrow;
    const auto shifted = hn::ShiftRightSame(hn::BitCast(bits, measure), digit.shift);
    hn::StoreU(hn::And(hn::TruncateTo(narrow, shifted), hn::Set(narrow, digit.mask)), narrow,
               out + i);
  });
}

void digits(const std::int64_t* keys, std::size_t count, detail::Digit digit, std::uint16_t* out) {
  (digit.knee == 0 ? digits_on_scale<false> : digits_on_scale<true>)(keys, count, digit, out);
}

/// Orders keys 0 and 1, 2 and 3, and so on, except for the last few. Counts the swaps.
std::size_t order_pairs([[maybe_unused]] std::int64_t* keys, [[maybe_unused]] std::size_t count) {
#if HWY_TARGET == HWY_SCALAR
  return 0;
#else
  const hn::ScalableTag<std::int64_t> d;
  const std::size_t lanes = hn::Lanes(d);
  auto swaps = hn::Zero(d);
  for (std::size_t i = 0; i + 2 * lanes <= count; i += 2 * lanes) {
    const auto a = hn::LoadU(d, keys + i);
    const auto b = hn::LoadU(d, keys + i + lanes);
    const auto left = hn::InterleaveLower(d, a, b);
    const auto right = hn::InterleaveUpper(d, a, b);
    const auto swap = hn::Lt(right, left);
    swaps = hn::Sub(swaps, hn::VecFromMask(d, swap));
    const auto low = hn::IfThenElse(swap, right, left);
    const auto high = hn::IfThenElse(swap, left, right);
    hn::StoreU(hn::InterleaveLower(d, low, high), d, keys + i);
    hn::StoreU(hn::InterleaveUpper(d, low, high), d, keys + i + lanes);
  }
  return hn::GetLane(hn::SumOfLanes(d, swaps));
#endif
}

/// Insertion mispredicts a branch for each key that moves. So odd-even transposition goes first,
/// for as long as it moves enough keys to be the cheaper.
void insert(std::int64_t* keys, std::size_t count) {
  if (count < 2) return;
  for (std::size_t odd = 0; order_pairs(keys + odd, count - odd) > count / 50;) odd ^= 1;
  for_each_vector<std::int64_t>(count - 1, [=](auto d, std::size_t i) HWY_ATTR {
    if (hn::AllFalse(d, hn::Lt(hn::LoadU(d, keys + i + 1), hn::LoadU(d, keys + i)))) return;
    for (std::size_t next = i + 1; next <= i + hn::Lanes(d); ++next) {
      const std::int64_t key = keys[next];
      std::size_t hole = next;
      for (; hole > 0 && key < keys[hole - 1]; --hole) keys[hole] = keys[hole - 1];
      keys[hole] = key;
    }
  });
}

template <class Key, class Bits = hwy::MakeUnsigned<Key>>
constexpr SortKernels kernels_for(decltype(SortKernels::any_nan_or_negative_zero) survey) {
  return {&encode<Bits>, &decode<Bits>, &merge<Key>, &sift<Key>, survey};
}

}  // namespace

void fill_sort_table(SortTable& table) {
  table.radix = {&range, &digits, &insert, hn::Lanes(hn::ScalableTag<std::int64_t>{}) < 8};
  table.by_width = {kernels_for<std::int8_t>(nullptr), kernels_for<std::int16_t>(nullptr),
                    kernels_for<std::int32_t>(&any_nan_or_negative_zero<float>),
                    kernels_for<std::int64_t>(&any_nan_or_negative_zero<double>)};
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(fill_sort_table);

SortTable resolve_sort_table() {
  SortTable table;
  HWY_DYNAMIC_DISPATCH(fill_sort_table)(table);
  return table;
}

}  // namespace xorcube::kernels
#endif
