// A linear system with a state of several numbers: a filter, or a recurrence of any order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <xorcube/cube.hpp>

#include "array/recurrence/common.hpp"
#include "array/recurrence/matrix.hpp"
#include "kernels/recurrence_tile.hpp"

namespace xorcube::array {

/// Consecutive steps of `lanes` stretches. Number k of step i of lane l is at
/// (i·width + k)·lanes + l, where the width is the system's numbers per step.
struct Tile {
  double* values;  ///< with room for a state in front
  const double* coefficients;
  std::size_t steps;
  std::size_t lanes;
  Direction direction;
};

class LinearSystem {
 public:
  /// `shape.order` counts the doubles in one channel's state, and `width` those in a step.
  LinearSystem(StateShape state_shape, std::size_t step_width)
      : shape(state_shape), width(step_width) {}
  virtual ~LinearSystem() = default;

  /// Replaces the tile's inputs by its outputs. Number k of the state of channel c in lane l is at
  /// (k·channels + c)·lanes + l.
  virtual void advance(const Tile& tile, double* state, kernels::Traffic& traffic) const = 0;
  void advance(const Tile& tile, double* state) const {
    kernels::Traffic none;
    advance(tile, state, none);
  }
  /// How many shares of the traffic a step moves.
  virtual std::size_t loops_per_step() const { return 1; }
  /// What one step without input does to a state, if the coefficients are constant.
  virtual Matrix step_matrix() const = 0;

  const StateShape shape;
  const std::size_t width;
};

/// This rank's steps, as floats or as doubles.
struct Signal {
  InputBlock in;
  OutputBlock out;
  const void* coefficients = nullptr;  ///< `shape.order` for each step, if they vary
  Direction direction = Direction::forward;
};

/// Runs the system along the whole signal, of `total_steps`, from a `state` that all ranks pass
/// alike. Leaves the final state on the rank at which the signal ends. Collective.
void run_system(Cube& cube, const LinearSystem& system, const Signal& signal,
                std::uint64_t total_steps, std::span<double> state);

}  // namespace xorcube::array
