// Sends a sort of plain numbers to the vector kernels, and wraps any other in an Ordering.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <type_traits>

#include <xorcube/cube.hpp>
#include <xorcube/detail/operator_traits.hpp>
#include <xorcube/detail/ordering.hpp>

namespace xorcube::detail {

enum class Direction : std::uint8_t { ascending, descending, other };
enum class Ties : std::uint8_t { any_order, keep_order };

XORCUBE_API void sort_numbers(Cube& cube, std::span<std::byte> data, Number number,
                              Direction direction, Ties ties, Options options);
XORCUBE_API void sort_by(Cube& cube, std::span<std::byte> data, const Ordering& ordering,
                         Options options);

template <class Compare, class T>
inline constexpr Direction direction_of =
    std::same_as<Compare, std::ranges::less> || is_functor<Compare, std::less, T>
        ? Direction::ascending
    : std::same_as<Compare, std::ranges::greater> || is_functor<Compare, std::greater, T>
        ? Direction::descending
        : Direction::other;

/// Compares elements by their keys. The result refers to `compare` and `key`.
template <class T, class Compare, class Key>
auto less_by(Compare& compare, Key& key) {
  return [&compare, &key](const T& a, const T& b) -> bool {
    // std::sortable promises only calls on T&, and that they change nothing.
    auto&& x = std::invoke(key, const_cast<T&>(a));
    auto&& y = std::invoke(key, const_cast<T&>(b));
    using Value = std::remove_cvref_t<decltype(x)>;
    if constexpr (std::floating_point<Value> && direction_of<Compare, Value> != Direction::other) {
      if (std::isnan(y)) return !std::isnan(x);
    }
    return static_cast<bool>(std::invoke(compare, x, y));
  };
}

template <Ties TieOrder, class Data, class Compare, class Key>
void sort_range(Cube& cube, Data& data, Compare& compare, Key& key, Options options) {
  using T = ElementOf<Data>;
  constexpr Number number = std::same_as<T, bool> ? Number::u8 : number_of<T>;
  constexpr Direction direction = direction_of<Compare, T>;
  const auto bytes =
      std::as_writable_bytes(std::span<T>{std::ranges::data(data), std::ranges::size(data)});

  if constexpr (number != Number::other && direction != Direction::other &&
                std::same_as<Key, std::identity>) {
    sort_numbers(cube, bytes, number, direction, TieOrder, options);
  } else {
    using Less = decltype(less_by<T>(compare, key));
    using Order = std::conditional_t<TieOrder == Ties::keep_order, StableOrdering<T, Less>,
                                     ComparisonOrdering<T, Less>>;
    sort_by(cube, bytes, Order{less_by<T>(compare, key)}, options);
  }
}

}  // namespace xorcube::detail
