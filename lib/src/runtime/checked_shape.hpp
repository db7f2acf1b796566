#pragma once

#include <cstdint>
#include <vector>

#include <xorcube/detail/call.hpp>

#include "collectives/algorithm.hpp"

namespace xorcube {

/// How a call's input lies in relation to its output.
enum class Overlap : std::uint8_t {
  none,
  in_place,  ///< in a way that every schedule of the operation allows for
  other,     ///< the input must be copied first
};

/// The shape of a call whose arguments make sense on this rank.
class CheckedShape {
 public:
  /// Throws an Error that names the argument at fault.
  CheckedShape(const detail::Call& call, const Placement& placement, int rank);
  CheckedShape(const CheckedShape&) = delete;
  CheckedShape& operator=(const CheckedShape&) = delete;

  const Shape& shape() const { return shape_; }
  Overlap overlap() const { return overlap_; }

  /// Of the vector or of all blocks together, and of the largest block; 0 where ranks differ.
  std::size_t total_count() const { return total_count_; }
  std::size_t largest_block() const { return largest_block_; }

 private:
  void take_argument(const detail::Call& call);
  void take_blocks(const detail::Call& call);
  void take_messages(const detail::Call& call);
  void require_length(const char* buffer, std::size_t length, Extent extent) const;
  Overlap find_overlap(const detail::Call& call) const;

  int rank_;
  Shape shape_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::size_t total_count_ = 0;
  std::size_t largest_block_ = 0;
  Overlap overlap_ = Overlap::none;
};

/// How many bytes the input starts after the output, if the two overlap.
inline std::optional<std::ptrdiff_t> overlap_distance(const detail::Call& call) {
  const auto in = reinterpret_cast<std::uintptr_t>(call.input);
  const auto out = reinterpret_cast<std::uintptr_t>(call.output);
  if (in >= out + call.output_count * call.element_size ||
      out >= in + call.input_count * call.element_size) {
    return std::nullopt;
  }
  return static_cast<std::ptrdiff_t>(in - out);
}

}  // namespace xorcube
