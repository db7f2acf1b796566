// One rank's block of a linear system, cut into stretches that run the serial loop side by side.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "array/recurrence/system.hpp"
#include "kernels/recurrence_tile.hpp"

namespace xorcube::array {

/// What varying coefficients do inside a stretch, which its ends need not show.
struct Swing {
  double largest_input = 0;
  double peak = 0;        ///< of the outputs from a state of zero
  double from_start = 0;  ///< of the outputs from a unit state, without input
  double anywhere = 0;    ///< the same from any tile on
};

struct Stretch {
  Transition gain;
  std::vector<double> offsets;  ///< the final state from a state of zero
  Swing swing;
};

class Stretches {
 public:
  Stretches(const LinearSystem& system, const Signal& signal);

  /// Whether cutting the block is of any use within this rank.
  bool side_by_side() const { return bands_[0].length > 0; }

  /// In the order of travel. Reads the signal and writes nothing.
  std::vector<Stretch> summarise();
  /// Writes the outputs, given in turn the state that precedes each stretch.
  void solve(std::span<const double> starts);
  /// The same by one loop, which advances `state`.
  void solve_serially(std::span<double> state);

 private:
  /// Equal stretches that follow each other, one in each lane.
  struct Band {
    std::size_t first;
    std::size_t length;
    std::size_t lanes;
  };

  std::size_t state_size() const { return system_.shape.order * system_.shape.channels; }
  std::size_t tile_length(const Band& band) const;
  kernels::Strips strips(const Band& band, std::size_t start, std::size_t width) const;
  Tile load(const Band& band, std::size_t start);
  void solve(const Band& band, double* states);

  std::vector<double> offsets_of_last(const Band& band, std::size_t steps);
  std::vector<double> constant_offsets(const Band& band);
  Transition constant_gain(std::size_t steps);
  void summarise_constant(const Band& band, std::vector<Stretch>& stretches);
  void summarise_varying(const Band& band, std::vector<Stretch>& stretches);

  const LinearSystem& system_;
  Signal signal_;
  const kernels::TileKernels& kernels_ = kernels::tile_kernels();
  std::size_t steps_;
  std::array<Band, 2> bands_;
  std::vector<double> values_;
  std::vector<double> coefficients_;
  std::vector<Transition> powers_;  // across 1, 2, 4, … steps
};

}  // namespace xorcube::array
