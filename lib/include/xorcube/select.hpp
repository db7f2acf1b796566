// Order statistics of an array whose blocks lie on the ranks, without sorting or changing it.
//
// All calls are collective, with the same arguments but `in` on all ranks, and every rank gets the
// result. The order is that of `sort`.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <xorcube/sort.hpp>

namespace xorcube {

/// Indices in the whole array, once it is sorted.
using Places = std::span<const std::uint64_t>;

namespace detail {

XORCUBE_API void select(Cube& cube, std::span<const std::byte> in, NumberOrder order, Places places,
                        std::span<std::byte> out);
XORCUBE_API void select(Cube& cube, std::span<const std::byte> in, const Ordering& ordering,
                        Places places, std::span<std::byte> out);
XORCUBE_API std::vector<double> quantiles(Cube& cube, std::span<const std::byte> in, Number number,
                                          std::span<const double> fractions);

}  // namespace detail

/// `out[i]` gets the element that a sort would put at index `places[i]`, or one that ties with it.
template <class In, OutputFor<In> Out, class Compare = std::ranges::less, class Key = std::identity>
  requires Ordered<In, Compare, Key>
void nth_elements(Cube& cube, In&& in, Places places, Out&& out, Compare compare = {},
                  Key key = {}) {
  detail::select(cube, detail::bytes_of(in), detail::order_for<ElementOf<In>>(compare, key), places,
                 detail::bytes_of(out));
}

template <class In, class Compare = std::ranges::less, class Key = std::identity>
  requires Ordered<In, Compare, Key>
[[nodiscard]] ElementOf<In> nth_element(Cube& cube, In&& in, std::uint64_t place,
                                        Compare compare = {}, Key key = {}) {
  std::array<std::byte, sizeof(ElementOf<In>)> found;
  detail::select(cube, detail::bytes_of(in), detail::order_for<ElementOf<In>>(compare, key),
                 {&place, 1}, found);
  return detail::load<ElementOf<In>>(found.data());
}

template <class In>
concept Numbers = Input<In> && detail::sorted_as<ElementOf<In>> != detail::Number::other;

/// As numpy.quantile: for each fraction q in [0, 1], the value at index q·(n − 1) of the sorted
/// array, on the straight line between its neighbours. All are NaN if an element is.
template <Numbers In>
[[nodiscard]] std::vector<double> quantiles(Cube& cube, In&& in,
                                            std::span<const double> fractions) {
  return detail::quantiles(cube, detail::bytes_of(in), detail::sorted_as<ElementOf<In>>, fractions);
}

template <Numbers In>
[[nodiscard]] double quantile(Cube& cube, In&& in, double fraction) {
  return xorcube::quantiles(cube, in, {&fraction, 1}).front();
}

template <Numbers In>
[[nodiscard]] double median(Cube& cube, In&& in) {
  return xorcube::quantile(cube, in, 0.5);
}

}  // namespace xorcube
