// Merging within a block, with a small fraction of the block as scratch.
#pragma once

#include <cstddef>

#include <xorcube/detail/ordering.hpp>

#include "array/sort/key_span.hpp"

namespace xorcube::sorting {

using detail::Ordering;

/// The k for which swapping the last k of sorted `low` with the first k of sorted `high` leaves no
/// key of `high` before one of `low`. Keys that tie stay where they are.
std::size_t count_crossing(const Ordering& ordering, KeySpan low, KeySpan high);

/// Fills `out` with the merge of `resident`, which is its start or its end, and `incoming`, which
/// lies elsewhere.
void merge_into(const Ordering& ordering, KeySpan out, KeySpan resident, KeySpan incoming);

/// Merges the sorted runs before and after `split`.
void merge_in_place(const Ordering& ordering, KeySpan keys, std::size_t split, KeySpan scratch);

}  // namespace xorcube::sorting
