// Folds and scans of this rank's block, with any operator, any transform and in either direction.
#pragma once

#include <cstddef>
#include <cstdint>

#include <xorcube/detail/block_loops.hpp>
#include <xorcube/direction.hpp>

#include "kernels/gain.hpp"
#include "kernels/scan.hpp"

namespace xorcube::array {

/// A state is the running value of a scan. A summary stands for some elements that a state has yet
/// to take in. The two are alike, except in a product of floating-point numbers: that of a block
/// can overflow or underflow though no prefix of the array does, so its summary is a Gain. Neither
/// need be aligned.
class BlockScanner {
 public:
  /// A stretch of a scan.
  struct Run {
    detail::InputBlock in;
    void* out;                  ///< `in`, or apart from it
    const std::uint8_t* flags;  ///< null unless segmented
    const void* init;           ///< null unless exclusive
  };

  explicit BlockScanner(const detail::BlockLoops& loops, Direction direction = Direction::forward);

  std::size_t state_size() const { return loops_.state_size; }
  std::size_t summary_size() const { return needs_gain() ? sizeof(kernels::Gain) : state_size(); }

  /// Sets `*state` to the first element that a scan meets.
  void start(detail::InputBlock in, void* state) const;
  /// Sets `*state` to the combination of the elements, of which there is at least one.
  void fold(detail::InputBlock in, void* state) const;
  /// Combines the state `*right` into `*left`.
  void combine(void* left, const void* right) const;
  /// Continues from `*state`.
  void scan(void* state, const Run& run) const;

  /// `in` is not empty, unless the summary is a Gain.
  void summarise(detail::InputBlock in, void* summary) const;
  /// Extends the summary `*left` by `*right`.
  void append(void* left, const void* right) const;
  /// Sets `*state` to `*init`, unless that is null, and then the summarised elements.
  void resume(void* state, const void* init, const void* summary) const;

 private:
  bool needs_gain() const;
  bool is_one_kernel(const Run& run) const;
  template <class Visit>
  void for_each_tile(detail::InputBlock in, bool backward, Visit visit) const;
  void scan_directly(void* state, const Run& run) const;
  void scan_forward(void* state, const Run& run) const;
  void scan_backward(void* state, const Run& run) const;

  detail::BlockLoops loops_;
  const kernels::ScanKernels* kernels_ = nullptr;  // null for a user's operator
  bool backward_;
};

/// `count` elements of a block, from `offset` on.
inline detail::InputBlock part(detail::InputBlock in, std::size_t offset, std::size_t count) {
  return {static_cast<const std::byte*>(in.data) + offset * in.element_size, count,
          in.element_size};
}

/// Likewise of a run, whose results go to `out`.
inline BlockScanner::Run part(const BlockScanner::Run& run, std::size_t offset, std::size_t count,
                              void* out) {
  return {part(run.in, offset, count), out, run.flags != nullptr ? run.flags + offset : nullptr,
          run.init};
}

}  // namespace xorcube::array
