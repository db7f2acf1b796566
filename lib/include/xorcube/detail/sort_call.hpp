// Finds the fastest Ordering that a comparison and a key allow.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <type_traits>

#include <xorcube/cube.hpp>
#include <xorcube/detail/bytes.hpp>
#include <xorcube/detail/operator_traits.hpp>
#include <xorcube/detail/record_orderings.hpp>

namespace xorcube::detail {

enum class SortDirection : std::uint8_t { ascending, descending, other };
enum class Ties : std::uint8_t { any_order, keep_order };

/// Plain numbers, for which the library has orderings of its own.
struct NumberOrder {
  Number number;
  SortDirection direction;
};

XORCUBE_API void sort_by(Cube& cube, std::span<std::byte> data, NumberOrder order, Ties ties,
                         Options options);
XORCUBE_API void sort_by(Cube& cube, std::span<std::byte> data, const Ordering& ordering, Ties ties,
                         Options options);
/// `ordering` is for Indexed elements.
XORCUBE_API void sort_indexed(Cube& cube, std::span<std::byte> data, std::size_t element_size,
                              std::span<std::uint64_t> indices, const Ordering& ordering,
                              Options options);

template <class Compare, class T>
inline constexpr SortDirection direction_of =
    std::same_as<Compare, std::ranges::less> || is_functor<Compare, std::less, T>
        ? SortDirection::ascending
    : std::same_as<Compare, std::ranges::greater> || is_functor<Compare, std::greater, T>
        ? SortDirection::descending
        : SortDirection::other;

template <class T>
inline constexpr Number sorted_as = std::same_as<T, bool> ? Number::u8 : number_of<T>;

/// Whether the comparison is the natural order of a number, or its reverse.
template <class Compare, class T>
concept NumberComparison =
    sorted_as<T> != Number::other && direction_of<Compare, T> != SortDirection::other;

/// An integer in the order wanted: both zeros give the same one, and all NaNs the largest.
template <class T>
std::int64_t radix_key(T number, bool descending) {
  const std::int64_t reverse = descending ? -1 : 0;
  if constexpr (std::floating_point<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    constexpr std::int64_t infinity = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
    const std::int64_t bits = std::bit_cast<Bits>(number);
    const std::int64_t magnitude = bits & std::numeric_limits<Bits>::max();
    const std::int64_t negate = (bits >> 63) ^ reverse;
    return magnitude > infinity ? infinity + 1 : (magnitude ^ negate) - negate;
  } else {
    constexpr bool overflows = std::is_unsigned_v<T> && sizeof(T) == 8;
    constexpr std::int64_t centre = overflows ? std::numeric_limits<std::int64_t>::min() : 0;
    return static_cast<std::int64_t>(number) ^ (centre ^ reverse);
  }
}

template <class T, class Key>
using KeyValue = std::remove_cvref_t<std::invoke_result_t<Key&, T&>>;

/// std::sortable promises only calls on T&, and that they change nothing.
template <class T, class Key>
decltype(auto) project(Key& key, const T& element) {
  return std::invoke(key, const_cast<T&>(element));
}

/// A pointer to a member is copied, so that loops keep it in a register; other keys may have state.
template <class Key>
using HeldKey = std::conditional_t<std::is_member_pointer_v<Key>, Key, Key&>;

template <class T, class Key>
struct RadixKeyOf {
  HeldKey<Key> key;
  bool descending;

  std::int64_t operator()(const T& element) const {
    return radix_key<KeyValue<T, Key>>(project(key, element), descending);
  }
  std::int64_t operator()(const Indexed<T>& indexed) const { return (*this)(indexed.element); }
};

template <class T, class Compare, class Key>
struct LessBy {
  Compare& compare;
  HeldKey<Key> key;

  bool operator()(const T& a, const T& b) const {
    auto&& x = project(key, a);
    auto&& y = project(key, b);
    using Value = KeyValue<T, Key>;
    if constexpr (std::floating_point<Value> &&
                  direction_of<Compare, Value> != SortDirection::other) {
      if (std::isnan(y)) return !std::isnan(x);
    }
    return static_cast<bool>(std::invoke(compare, x, y));
  }
  bool operator()(const Indexed<T>& a, const Indexed<T>& b) const {
    return (*this)(a.element, b.element);
  }
};

/// An Ordering of Stored, which is T or Indexed<T>. It refers to `compare` and `key`.
template <class T, class Stored, class Compare, class Key>
auto record_ordering(Compare& compare, Key& key) {
  using Value = KeyValue<T, Key>;
  if constexpr (NumberComparison<Compare, Value>) {
    constexpr bool descending = direction_of<Compare, Value> == SortDirection::descending;
    return KeyOrdering<Stored, RadixKeyOf<T, Key>>{{key, descending}};
  } else {
    return ComparisonOrdering<Stored, LessBy<T, Compare, Key>>{{compare, key}};
  }
}

/// A NumberOrder where that will do, and otherwise an Ordering.
template <class T, class Compare, class Key>
auto order_for(Compare& compare, Key& key) {
  if constexpr (std::same_as<Key, std::identity> && NumberComparison<Compare, T>) {
    return NumberOrder{sorted_as<T>, direction_of<Compare, T>};
  } else {
    return record_ordering<T, T>(compare, key);
  }
}

}  // namespace xorcube::detail
