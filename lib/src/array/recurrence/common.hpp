// What all recurrences share: their checks, and the choice between regrouping the steps and taking
// turns at the serial loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>

#include <xorcube/cube.hpp>
#include <xorcube/direction.hpp>
#include <xorcube/semiring.hpp>

#include "array/fault.hpp"
#include "array/sweep.hpp"

namespace xorcube::array {

using detail::RecurrenceBlocks;

Fault check_recurrence(const RecurrenceBlocks& blocks);

/// What decides the size of a summary, and so must be the same on all ranks.
struct StateShape {
  std::size_t order;
  std::size_t channels = 1;
  bool per_step = false;

  bool operator==(const StateShape&) const = default;
};

/// The steps of all ranks together. If any rank has a fault, or the shapes differ, all throw.
std::uint64_t count_steps(Cube& cube, std::string_view call, const Fault& fault, StateShape shape,
                          std::size_t own_steps);

/// Whether the matrices of this order cost less than the ranks' working at once saves.
bool worth_regrouping(const Cube& cube, StateShape shape, std::uint64_t steps);

/// Regrouping rounds the carries differently from the serial loop. That is harmless as long as the
/// terms that make up a carry are no larger than the solution, for then nothing has cancelled.
struct Verdict {
  double doubt = 0;  ///< the largest term, over what is tolerated; or `forbidden`
  double scale = 0;  ///< a magnitude that the solution reaches

  void raise(double more_doubt, double more_scale) {
    doubt = max(doubt, more_doubt);
    scale = max(scale, more_scale);
  }
};

inline constexpr double forbidden = std::numeric_limits<double>::quiet_NaN();

/// The most by which a rounding error may outgrow the values around it.
inline constexpr double tolerated_growth = 64;

/// Between −1 and 1, in no pattern that a signal would share. A sum whose terms cancel is far
/// smaller than its shadow, in which they have these weights.
inline double shadow_weight(std::uint64_t term) {
  std::uint64_t bits = term + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1;
}

/// Takes this rank's verdict on each channel. Collective.
bool may_regroup(Cube& cube, std::span<Verdict> verdicts);

/// Each rank in turn receives `state`, calls `advance`, and passes it on.
void take_turns(Cube& cube, Direction direction, std::span<std::byte> state,
                const std::function<void()>& advance);

}  // namespace xorcube::array
