// The driver of scans and recurrences: summarise the block, exscan the summaries, apply.
#pragma once

#include <cstddef>
#include <string_view>

#include <xorcube/cube.hpp>
#include <xorcube/direction.hpp>

#include "array/fault.hpp"

namespace xorcube::array {

/// One rank's share of a computation that runs along the array. Summaries are plain data of one
/// size, at addresses that need not be aligned.
class Sweep {
 public:
  virtual ~Sweep() = default;

  virtual std::size_t summary_size() const = 0;
  /// Writes the summary of this rank's block, or returns false if there is none.
  virtual bool summarise(void* summary) = 0;
  /// Extends `left` by the blocks that follow it.
  virtual void append(void* left, const void* right) const = 0;
  /// Writes the results, given the summary of all earlier blocks: null if they have none.
  virtual void apply(const void* before) = 0;
};

/// Collective, in ⌈log2 p⌉ rounds. The last rank's summary goes nowhere, so it is not asked for. If
/// any rank has a fault, all throw before any applies. Backward, "earlier" means of higher rank.
void run_sweep(Cube& cube, Sweep& sweep, std::string_view call, const Fault& fault,
               Direction direction = Direction::forward);

}  // namespace xorcube::array
