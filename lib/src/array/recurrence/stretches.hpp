// One rank's block of a linear system, cut into stretches that run the serial loop side by side.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "array/recurrence/system.hpp"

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

  /// In the order of travel. Reads the signal and writes nothing. With `on_trust` it may skip the
  /// look for huge or non-finite inputs, and leave that to `solve`.
  std::vector<Stretch> summarise(bool on_trust);
  /// The state after each stretch, given the state before each. Writes nothing.
  std::vector<double> ends(std::span<const double> starts);
  /// Writes the outputs. Returns false if the inputs turn out not to deserve the trust.
  bool solve(std::span<const double> starts);
  /// The same by one loop, which advances `state`.
  void solve_serially(std::span<double> state);

 private:
  /// Equal stretches that follow each other, one in each lane.
  struct Band {
    std::size_t first;
    std::size_t length;
    std::size_t lanes;
    std::size_t lead = 0;  ///< the length of a shorter first tile
  };

  /// Summaries of the wide band that began at this step hold if little enough reaches it.
  struct Trust {
    std::size_t step;
    double allowed;
    double seen = 0;  ///< the magnitudes of the states and inputs of that step's tile
  };

  std::size_t state_size() const { return system_.shape.order * system_.shape.channels; }
  std::size_t tile_length(const Band& band) const;
  kernels::Strips strips(const Band& band, std::size_t start, std::size_t width) const;
  Tile load(const Band& band, std::size_t start);
  std::vector<std::ptrdiff_t> lines_of_tile(const Band& band, bool with_output) const;
  std::optional<std::size_t> lead_for_streaming(const Band& band) const;
  void store(const Tile& tile, const kernels::Strips& place) const;
  void run(Band band, double* states, bool writes);
  std::vector<double> run_all(std::span<const double> starts, bool writes);

  std::vector<double> offsets_of_last(const Band& band, std::size_t steps);
  std::vector<double> constant_offsets(const Band& band, bool on_trust);
  double sum_of_inputs(const Band& band) const;
  Transition constant_gain(std::size_t steps);
  void summarise_constant(const Band& band, bool on_trust, std::vector<Stretch>& stretches);
  void summarise_varying(const Band& band, std::vector<Stretch>& stretches);

  const LinearSystem& system_;
  Signal signal_;
  const kernels::TileKernels& kernels_ = kernels::tile_kernels();
  std::size_t steps_;
  std::array<Band, 2> bands_;
  std::optional<Trust> trust_;
  std::vector<double> values_;
  std::vector<double> coefficients_;
  std::vector<double> outgoing_;
  std::vector<Transition> powers_;  // across 1, 2, 4, … steps
};

}  // namespace xorcube::array
