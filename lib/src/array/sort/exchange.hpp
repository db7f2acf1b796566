// How keys travel between ranks.
#pragma once

#include <cstddef>
#include <vector>

#include <xorcube/cube.hpp>

#include "array/sort/key_span.hpp"

namespace xorcube::sorting {

/// Each side knows how many keys it gets. Either span may be empty.
void trade(Cube& cube, int partner, KeySpan outgoing, KeySpan incoming);

/// Tells every rank how many keys to expect from this one, and returns what it is told.
std::vector<std::size_t> announce(Cube& cube, Counts outgoing);

/// Rank r gets the r-th stretch of `from`; `to` is filled in the order of the senders.
void deliver(Cube& cube, KeySpan from, Counts outgoing, KeySpan to, Counts incoming);

/// Gives all ranks all of `keys`, of which each is on one rank and zero bytes on the others.
void share(Cube& cube, KeySpan keys);

/// `counts` of keys, as counts of bytes.
std::vector<std::size_t> in_bytes(Counts counts, std::size_t width);

}  // namespace xorcube::sorting
