#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "schedule/schedule.hpp"

namespace xorcube {

/// A rectangular part of a row-major array, as runs of consecutive elements.
class Box {
 public:
  /// `ranges[a]` of the `extents[a]` indices on each axis of `array`.
  Box(Slice array, std::span<const std::size_t> extents, std::span<const Range> ranges);

  std::size_t count() const { return runs_ * first_run_.count; }
  std::size_t runs() const { return runs_; }
  Slice run(std::size_t index) const;

  /// The same runs, one after another from the start of `memory`.
  Box packed_in(Slice memory) const;
  /// Appends the steps that copy this box to one with the same runs.
  void list_copies(const Box& to, std::vector<Step>& steps) const;

 private:
  struct Repeat {
    std::size_t times;
    std::size_t stride;
  };

  Slice first_run_;
  std::vector<Repeat> repeats_;  // the innermost first
  std::size_t runs_ = 1;
};

}  // namespace xorcube
