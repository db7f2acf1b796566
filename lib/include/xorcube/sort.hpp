// Sorting an array whose blocks lie on the ranks in rank order.
//
// All calls are collective, with the same comparison and key on all ranks. Under `less` and
// `greater`, NaNs go last and 0.0 ties with −0.0. No element's bits change.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <ranges>
#include <span>
#include <utility>

#include <xorcube/cube.hpp>
#include <xorcube/detail/sort_call.hpp>
#include <xorcube/redistribute.hpp>
#include <xorcube/together.hpp>

namespace xorcube {

template <class Data, class Compare, class Key>
concept Ordered = Input<Data> && std::sortable<ElementOf<Data>*, Compare, Key>;

template <class Data, class Compare, class Key>
concept Sortable = Output<Data> && Ordered<Data, Compare, Key>;

/// Sorts the whole array by `compare` on each element's `key`; every block keeps its size.
template <class Data, class Compare = std::ranges::less, class Key = std::identity>
  requires Sortable<Data, Compare, Key>
void sort(Cube& cube, Data&& data, Compare compare = {}, Key key = {}, Options options = {}) {
  detail::sort_by(cube, detail::bytes_of(data), detail::order_for<ElementOf<Data>>(compare, key),
                  detail::Ties::any_order, options);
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
  detail::sort_by(cube, detail::bytes_of(data), detail::order_for<ElementOf<Data>>(compare, key),
                  detail::Ties::keep_order, options);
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

/// As `stable_sort`, and `indices`, which is as long as `data`, gets the index in the whole array
/// at which each element began.
template <class Data, class Compare = std::ranges::less, class Key = std::identity>
  requires Sortable<Data, Compare, Key>
void sort_with_indices(Cube& cube, Data&& data, std::span<std::uint64_t> indices,
                       Compare compare = {}, Key key = {}, Options options = {}) {
  using T = ElementOf<Data>;
  detail::sort_indexed(cube, detail::bytes_of(data), sizeof(T), indices,
                       detail::record_ordering<T, detail::Indexed<T>>(compare, key), options);
}

/// As `stable_sort`, but into blocks that have the lengths of `out`. All ranks throw unless the two
/// arrays are equally long.
template <Input In, OutputFor<In> Out, class Compare = std::ranges::less, class Key = std::identity>
  requires Sortable<Out, Compare, Key>
void sort_copy(Cube& cube, In&& in, Out&& out, Compare compare = {}, Key key = {},
               Options options = {}) {
  xorcube::redistribute(cube, in, out);
  xorcube::stable_sort(cube, out, std::move(compare), std::move(key), options);
}

/// Whether `sort` would have nothing to do. Every rank gets the answer.
template <class In, class Compare = std::ranges::less, class Key = std::identity>
  requires Ordered<In, Compare, Key>
[[nodiscard]] bool is_sorted(Cube& cube, In&& in, Compare compare = {}, Key key = {}) {
  using T = ElementOf<In>;
  struct Stretch {
    std::array<std::byte, sizeof(T)> first;
    std::array<std::byte, sizeof(T)> last;
    bool empty;
    bool sorted;
  };
  const detail::LessBy<T, Compare, Key> less{compare, key};
  const std::span<const T> block{std::ranges::data(in), std::ranges::size(in)};

  Stretch own{{}, {}, block.empty(), false};
  fail_together(cube, [&] { own.sorted = std::is_sorted(block.begin(), block.end(), less); });
  if (!own.empty) {
    std::ranges::copy(std::as_bytes(block.first(1)), own.first.begin());
    std::ranges::copy(std::as_bytes(block.last(1)), own.last.begin());
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): ending the job is better than hanging it
  const auto join = [&less](const Stretch& left, const Stretch& right) noexcept {
    if (left.empty || right.empty) return left.empty ? right : left;
    const bool sorted = left.sorted && right.sorted &&
                        !less(detail::load<T>(&right.first), detail::load<T>(&left.last));
    return Stretch{left.first, right.last, false, sorted};
  };
  return cube.allreduce(own, join).sorted;
}

}  // namespace xorcube
