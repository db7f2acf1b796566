// What compact, split and classify share: agreeing to start, and listing original indices.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>

#include <xorcube/partition.hpp>

#include "array/fault.hpp"

namespace xorcube::array {

/// Numbers of elements, of one rank or several.
struct Tally {
  std::uint64_t in = 0;
  std::uint64_t out = 0;

  Tally operator+(const Tally& other) const { return {in + other.in, out + other.out}; }
};

/// What a rank brings to a call.
struct Entry {
  std::string_view call;
  Tally tally;
  const OriginalIndices& indices;
  std::uint64_t variant;  ///< any other argument that must be the same on all ranks
  Fault fault;
};

struct Standing {
  Tally before;  ///< of the lower ranks
  Tally total;
};

/// Collective. All throw if any rank has a fault, or if their variants or wishes for indices
/// differ.
Standing agree_to_start(Cube& cube, const Entry& entry);

/// Unless there are no indices, or as many as `out` has elements and apart from both blocks.
Fault check_indices(const OriginalIndices& indices, InputBlock in, OutputBlock out);

inline constexpr std::size_t index_tile_length = 1024;

/// Calls `visit(tile, offset)` with consecutive tiles of the `count` indices from `first` on.
template <class Visit>
void for_each_index_tile(std::uint64_t first, std::size_t count, Visit visit) {
  std::array<std::uint64_t, index_tile_length> tile;
  for (std::size_t offset = 0; offset < count; offset += tile.size()) {
    const std::size_t length = std::min(tile.size(), count - offset);
    std::iota(tile.begin(), tile.begin() + length, first + offset);
    visit(InputBlock{tile.data(), length, sizeof(std::uint64_t)}, offset);
  }
}

/// Fills `out` with the indices, from `first` on, of all the flags that are `wanted`.
void select_indices(Flags flags, bool wanted, std::uint64_t first, std::span<std::uint64_t> out);

}  // namespace xorcube::array
