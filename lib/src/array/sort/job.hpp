// What every sort does around its algorithm: checking, making room, and keeping block sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <xorcube/cube.hpp>
#include <xorcube/detail/ordering.hpp>

#include "array/layout.hpp"
#include "array/sort/algorithms.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::sorting {

/// Construct, `sort`, `finish`; all three are collective. Where the caller's blocks are packed and
/// elements are as wide as keys, the work is done in place, and otherwise in a packed copy.
class Job {
 public:
  /// Throws on all ranks, with `data` untouched, unless all can go ahead. `variant` tells apart
  /// orderings of the same size, and must be the same on all ranks.
  Job(Cube& cube, std::span<std::byte> data, const detail::Ordering& ordering,
      std::uint32_t variant, Options options);

  void sort();
  void finish();

  /// If not, the caller's block is free for other use until `finish`.
  bool in_place() const { return in_place_; }
  /// Where the elements are until `finish`.
  const Layout& layout() const { return packed_; }
  std::byte* elements() const { return keys_.data; }

 private:
  Cube& cube_;
  std::span<std::byte> data_;
  const detail::Ordering& ordering_;
  detail::Ordering::Sizes sizes_;
  const Algorithm* algorithm_;
  Layout given_;
  Layout packed_;
  bool in_place_;
  Scratch copy_memory_;
  Scratch scratch_memory_;
  KeySpan keys_;
  KeySpan scratch_;
};

}  // namespace xorcube::sorting
