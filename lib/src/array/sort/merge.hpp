// Searching and merging sorted runs within a rank. Every merge is stable.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>

#include <xorcube/arguments.hpp>
#include <xorcube/detail/ordering.hpp>

#include "array/sort/key_span.hpp"

namespace xorcube::sorting {

using detail::Merger;

/// For how many of 0…limit−1 the predicate holds, given that those come first.
template <class Predicate>
std::size_t count_while(std::size_t limit, Predicate holds) {
  const auto indices = std::views::iota(std::size_t{0}, limit);
  return static_cast<std::size_t>(std::ranges::partition_point(indices, holds) - indices.begin());
}

/// How many keys of `run` come before `key`, and how many do not come after it.
std::size_t count_before(const Merger& order, KeySpan run, const void* key);
std::size_t count_up_to(const Merger& order, KeySpan run, const void* key);

/// The k for which swapping the last k of sorted `low` with the first k of sorted `high` leaves no
/// key of `high` before one of `low`. Keys that tie stay where they are.
std::size_t count_crossing(const Merger& order, KeySpan low, KeySpan high);

/// Fills `out`. Either `a` may be its start or `b` its end; otherwise they lie elsewhere.
void merge_into(const Merger& order, KeySpan out, KeySpan a, KeySpan b);

/// Merges the runs before and after `split`, with a small fraction of the keys as scratch.
void merge_in_place(const Merger& order, KeySpan keys, std::size_t split, KeySpan scratch);

/// Merges consecutive runs of the given lengths in pairs, back and forth between `keys` and
/// `other`, and returns the one that holds the result.
KeySpan merge_runs(const Merger& order, KeySpan keys, Counts lengths, KeySpan other);

}  // namespace xorcube::sorting
