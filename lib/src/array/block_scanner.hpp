// Folds and scans of this rank's block, with any operator and any widening.
#pragma once

#include <cstddef>

#include <xorcube/detail/block_loops.hpp>

#include "kernels/gain.hpp"

namespace xorcube::array {

/// States need not be aligned.
class BlockScanner {
 public:
  explicit BlockScanner(const detail::BlockLoops& loops);

  std::size_t state_size() const { return loops_.state_size; }

  /// Sets `*state` to the first element.
  void start(detail::InputBlock in, void* state) const;
  /// Sets `*state` to the combination of the elements, of which there is at least one.
  void fold(detail::InputBlock in, void* state) const;
  void append(void* left, const void* right) const;
  /// Continues from `*state`. `out` is `in` or lies apart from it.
  void scan(void* state, detail::InputBlock in, void* out, bool exclusive) const;

  /// Whether this is a product of floating-point numbers. That of a block can overflow or underflow
  /// though no prefix of the array does, so it has to be kept as a Gain.
  bool needs_gain() const;
  kernels::Gain product(detail::InputBlock in) const;
  /// Multiplies `*state` by `gain`.
  void scale(void* state, const kernels::Gain& gain) const;
  /// Sets `*state` to 1.
  void start_product(void* state) const;

 private:
  template <class Visit>
  void for_each_tile(detail::InputBlock in, Visit visit) const;
  void scan_cached(void* state, detail::InputBlock in, void* out, bool exclusive) const;

  detail::BlockLoops loops_;
  bool vectorised_;
};

/// `count` elements of a block, from `offset` on.
inline detail::InputBlock part(detail::InputBlock in, std::size_t offset, std::size_t count) {
  return {static_cast<const std::byte*>(in.data) + offset * in.element_size, count,
          in.element_size};
}

}  // namespace xorcube::array
