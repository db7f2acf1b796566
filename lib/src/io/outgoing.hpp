#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include <xorcube/io.hpp>

namespace xorcube::io {

/// An array on its way out, with the options checked and their defaults filled in.
struct Outgoing {
  /// Collective.
  Outgoing(Cube& cube, Elements own_block, const WriteOptions& options);

  /// Passes this rank's block on in order, as elements of `type`.
  void for_each_piece(const std::function<void(std::span<const std::byte>)>& take) const;

  Elements block;
  Type type;
  std::uint64_t size;
  Shape shape;
};

}  // namespace xorcube::io
