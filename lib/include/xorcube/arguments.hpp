// The small value types that calls on a Cube take.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace xorcube {

/// The rank that holds the source or the result of a rooted collective.
struct Root {
  int rank = 0;
};

struct Options {
  /// The name of an algorithm, the same on all ranks; empty leaves the choice to the model.
  std::string_view algorithm;
};

/// A number of elements for each rank, in rank order.
using Counts = std::span<const std::size_t>;

/// `count` elements at `offset` in a range, which go to or come from rank `peer`.
struct Message {
  int peer = 0;
  std::size_t offset = 0;
  std::size_t count = 0;

  bool operator==(const Message&) const = default;
};

using Messages = std::span<const Message>;

}  // namespace xorcube
