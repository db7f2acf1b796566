#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <xorcube/io.hpp>

namespace xorcube::io {

/// An array on its way out, with the options checked and their defaults filled in.
struct Outgoing {
  /// Collective.
  Outgoing(Cube& cube, Elements own_block, const WriteOptions& options);

  /// Passes this rank's block on in order, as elements of `type`, with the index of each piece.
  using Take = std::function<void(std::uint64_t first, std::span<const std::byte> piece)>;
  void for_each_piece(const Take& take) const;

  Elements block;
  Type type;
  std::uint64_t size;
  Shape shape;
  std::vector<Slice> places;  ///< of the block's elements
};

}  // namespace xorcube::io
