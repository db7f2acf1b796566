// Selecting and grouping the elements of an array whose blocks lie on the ranks in rank order.
//
// All three calls are stable. If one rank's ranges will not do, all ranks throw before any writes.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>
#include <xorcube/flags.hpp>

namespace xorcube {

/// Gets, for each element of the output, its index in the whole input. It is as long as the output,
/// and all ranks pass one or none does.
using OriginalIndices = std::optional<std::span<std::uint64_t>>;

struct CompactOptions {
  OriginalIndices indices = std::nullopt;
  /// Spreads the result evenly over the ranks. Otherwise no element leaves its rank.
  bool rebalance = false;
};

struct GroupOptions {
  OriginalIndices indices = std::nullopt;
};

/// This rank's block of a compacted array.
struct Kept {
  std::size_t count = 0;
  std::uint64_t first = 0;  ///< the index of the block's first element
  std::uint64_t total = 0;  ///< on all ranks
};

inline constexpr std::size_t most_buckets = std::size_t{1} << 24;

namespace detail {

/// A negative or huge class becomes one that is out of range, too.
struct ToBucket {
  template <std::integral T>
  std::uint32_t operator()(T value) const {
    if constexpr (sizeof(T) <= sizeof(std::uint32_t)) {
      return static_cast<std::uint32_t>(value);
    } else {
      const auto wide = static_cast<std::uint64_t>(value);
      return static_cast<std::uint32_t>(std::min<std::uint64_t>(wide, most_buckets));
    }
  }
};

struct Classes {
  InputBlock block;
  ConvertLoop to_buckets;  // takes a ToBucket
};

XORCUBE_API Kept compact(Cube& cube, InputBlock in, Flags keep, OutputBlock out,
                         const CompactOptions& options);
XORCUBE_API std::uint64_t split(Cube& cube, InputBlock in, Flags first, OutputBlock out,
                                const GroupOptions& options);
XORCUBE_API std::vector<std::uint64_t> classify(Cube& cube, InputBlock in, Classes classes,
                                                std::size_t buckets, OutputBlock out,
                                                const GroupOptions& options);

}  // namespace detail

/// Copies the flagged elements to the front of `out`, and leaves the rest of it as it was. `out`
/// starts where `in` does or lies apart from it, and has room for this rank's part of the result.
template <Input In, OutputFor<In> Out>
Kept compact(Cube& cube, In&& in, Flags keep, Out&& out, const CompactOptions& options = {}) {
  return detail::compact(cube, detail::input_block(in), keep, detail::output_block(out), options);
}

/// Puts the flagged elements of the whole array before the others, and returns their number. The
/// result has the block sizes of `out`, which need not be those of `in`; the two may overlap.
template <Input In, OutputFor<In> Out>
std::uint64_t split(Cube& cube, In&& in, Flags first, Out&& out, const GroupOptions& options = {}) {
  return detail::split(cube, detail::input_block(in), first, detail::output_block(out), options);
}

/// Groups the whole array by ascending class, from 0 to `buckets` − 1, and returns the size of each
/// group. `out` is as in split.
template <Input In, Input Classes, OutputFor<In> Out>
  requires std::integral<ElementOf<Classes>>
std::vector<std::uint64_t> classify(Cube& cube, In&& in, Classes&& classes, std::size_t buckets,
                                    Out&& out, const GroupOptions& options = {}) {
  const detail::Classes erased{
      detail::input_block(classes),
      &detail::convert_loop<ElementOf<Classes>, std::uint32_t, detail::ToBucket>};
  return detail::classify(cube, detail::input_block(in), erased, buckets, detail::output_block(out),
                          options);
}

}  // namespace xorcube
