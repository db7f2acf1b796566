// Merges sorted runs of integers, four vectors at a time.
//
// The next n keys of one run, set against the next n of the other in reverse, pair off so that the
// smaller of each pair are the n smallest of all, in bitonic order. Counting who won says how far
// each run advances, so one step need not wait for the network that sorts the last.
//
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_MERGE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_MERGE_INL
#undef XORCUBE_KERNELS_MERGE_INL
#else
#define XORCUBE_KERNELS_MERGE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The widest vector that `swap_groups` can cross.
inline constexpr std::size_t merge_vector_bytes = 64;

/// Swaps each group of `Bytes` bytes with its neighbour.
template <std::size_t Bytes, class D>
HWY_INLINE hn::Vec<D> swap_groups([[maybe_unused]] D d, hn::Vec<D> v) {
#if HWY_TARGET == HWY_SCALAR
  return v;
#else
  if constexpr (Bytes == 1) {
    const auto pairs = hn::BitCast(hn::Repartition<std::uint16_t, D>{}, v);
    return hn::BitCast(d, hn::Or(hn::ShiftLeft<8>(pairs), hn::ShiftRight<8>(pairs)));
  } else if constexpr (Bytes == 2) {
    return hn::BitCast(d, hn::RotateRight<16>(hn::BitCast(hn::Repartition<std::uint32_t, D>{}, v)));
  } else if constexpr (Bytes == 4) {
    return hn::BitCast(d, hn::Shuffle2301(hn::BitCast(hn::Repartition<std::uint32_t, D>{}, v)));
  } else if constexpr (Bytes == 8) {
    return hn::BitCast(d, hn::Shuffle01(hn::BitCast(hn::Repartition<std::uint64_t, D>{}, v)));
  } else if constexpr (Bytes == 16) {
    return hn::SwapAdjacentBlocks(v);
  } else {
    return hn::ConcatLowerUpper(d, v, v);
  }
#endif
}

/// Highway 1.0.3 does not reverse bytes.
template <class D>
HWY_INLINE hn::Vec<D> reverse(D d, hn::Vec<D> v) {
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return v;
  } else if constexpr (sizeof(hn::TFromD<D>) == 1) {
    const hn::Repartition<std::uint16_t, D> pairs;
    return swap_groups<1>(d, hn::BitCast(d, hn::Reverse(pairs, hn::BitCast(pairs, v))));
  } else {
    return hn::Reverse(d, v);
  }
}

/// Sorts a bitonic vector, by comparing lanes `Bytes` apart and then ever closer ones.
template <std::size_t Bytes = merge_vector_bytes / 2, class D>
HWY_INLINE hn::Vec<D> sort_bitonic(D d, hn::Vec<D> v) {
  using T = hn::TFromD<D>;
  constexpr std::size_t distance = Bytes / sizeof(T);
  if constexpr (distance == 0) {
    return v;
  } else {
    if constexpr (distance < hn::MaxLanes(D{})) {
      if (distance < hn::Lanes(d)) {
        const auto other = swap_groups<Bytes>(d, v);
        const auto upper = hn::TestBit(hn::Iota(d, 0), hn::Set(d, T{distance}));
        if constexpr (sizeof(T) == 8) {  // few processors have a 64-bit minimum
          v = hn::IfThenElse(hn::Xor(hn::Lt(other, v), upper), other, v);
        } else {
          v = hn::IfThenElse(upper, hn::Max(v, other), hn::Min(v, other));
        }
      }
    }
    return sort_bitonic<Bytes / 2>(d, v);
  }
}

template <class V>
HWY_INLINE void order(V& low, V& high) {
  const V smaller = hn::Min(low, high);
  high = hn::Max(low, high);
  low = smaller;
}

/// The smaller of each pair from `a` and reversed `b`. Counts those that come from `b`.
template <class D, class T>
HWY_INLINE hn::Vec<D> pair_off(D d, const T* a, const T* b, std::size_t& from_b) {
  const auto x = hn::LoadU(d, a);
  const auto y = reverse(d, hn::LoadU(d, b));
  const auto b_wins = hn::Lt(y, x);
  from_b += hn::CountTrue(d, b_wins);
  return hn::IfThenElse(b_wins, y, x);
}

/// Finishes a merge in which the run `few` is short, however long the other is.
template <class T>
void merge_few(T* out, const T* few, const T* few_end, const T* many, const T* many_end) {
  constexpr std::ptrdiff_t stride = 32;
  while (few != few_end && many != many_end) {
    if (many_end - many > stride && many[stride] < *few) {
      const std::size_t count = std::lower_bound(many + stride, many_end, *few) - many;
      std::memmove(out, many, count * sizeof(T));
      out += count;
      many += count;
    } else {
      const bool take_many = *many < *few;
      *out++ = take_many ? *many : *few;
      many += take_many;
      few += !take_many;
    }
  }
  const T* rest = few != few_end ? few : many;
  if (rest != out) std::memmove(out, rest, ((few_end - few) + (many_end - many)) * sizeof(T));
}

template <class T>
void merge(void* out_keys, const void* a_keys, std::size_t a_count, const void* b_keys,
           std::size_t b_count) {
  auto* out = static_cast<T*>(out_keys);
  const auto* a = static_cast<const T*>(a_keys);
  const auto* b = static_cast<const T*>(b_keys);
  const T* const a_end = a + a_count;
  const T* const b_end = b + b_count;
  const hn::CappedTag<T, merge_vector_bytes / sizeof(T)> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto step = static_cast<std::ptrdiff_t>(4 * lanes);

  for (; a_end - a >= step && b_end - b >= step; out += step) {
    std::size_t from_b = 0;
    auto v0 = pair_off(d, a, b + 3 * lanes, from_b);
    auto v1 = pair_off(d, a + lanes, b + 2 * lanes, from_b);
    auto v2 = pair_off(d, a + 2 * lanes, b + lanes, from_b);
    auto v3 = pair_off(d, a + 3 * lanes, b, from_b);
    a += step - from_b;
    b += from_b;
    order(v0, v2);
    order(v1, v3);
    order(v0, v1);
    order(v2, v3);
    hn::StoreU(sort_bitonic(d, v0), d, out);
    hn::StoreU(sort_bitonic(d, v1), d, out + lanes);
    hn::StoreU(sort_bitonic(d, v2), d, out + 2 * lanes);
    hn::StoreU(sort_bitonic(d, v3), d, out + 3 * lanes);
  }
  if (a_end - a < step) {
    merge_few(out, a, a_end, b, b_end);
  } else {
    merge_few(out, b, b_end, a, a_end);
  }
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
