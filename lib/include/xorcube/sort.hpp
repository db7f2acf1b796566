// Sorting an array whose blocks lie on the ranks in rank order.
#pragma once

#include <functional>
#include <iterator>
#include <ranges>
#include <utility>

#include <xorcube/cube.hpp>
#include <xorcube/detail/sort_call.hpp>

namespace xorcube {

template <class Data, class Compare, class Key>
concept Sortable = Output<Data> && std::sortable<ElementOf<Data>*, Compare, Key>;

/// Sorts the whole array by `compare` on each element's `key`; every block keeps its size.
///
/// Collective, with the same comparison and key on all ranks. Under `less` and `greater`, NaNs go
/// last and 0.0 ties with −0.0. No element's bits change.
template <class Data, class Compare = std::ranges::less, class Key = std::identity>
  requires Sortable<Data, Compare, Key>
void sort(Cube& cube, Data&& data, Compare compare = {}, Key key = {}, Options options = {}) {
  detail::sort_range<detail::Ties::any_order>(cube, data, compare, key, options);
}

template <class Data, class Compare>
  requires Sortable<Data, Compare, std::identity>
void sort(Cube& cube, Data&& data, Compare compare, Options options) {
  xorcube::sort(cube, data, std::move(compare), std::identity{}, options);
}

template <Sortable<std::ranges::less, std::identity> Data>
void sort(Cube& cube, Data&& data, Options options) {
  xorcube::sort(cube, data, std::ranges::less{}, std::identity{}, options);
}

/// As `sort`, and elements that tie keep their order, within ranks and across them.
template <class Data, class Compare = std::ranges::less, class Key = std::identity>
  requires Sortable<Data, Compare, Key>
void stable_sort(Cube& cube, Data&& data, Compare compare = {}, Key key = {},
                 Options options = {}) {
  detail::sort_range<detail::Ties::keep_order>(cube, data, compare, key, options);
}

template <class Data, class Compare>
  requires Sortable<Data, Compare, std::identity>
void stable_sort(Cube& cube, Data&& data, Compare compare, Options options) {
  xorcube::stable_sort(cube, data, std::move(compare), std::identity{}, options);
}

template <Sortable<std::ranges::less, std::identity> Data>
void stable_sort(Cube& cube, Data&& data, Options options) {
  xorcube::stable_sort(cube, data, std::ranges::less{}, std::identity{}, options);
}

}  // namespace xorcube
