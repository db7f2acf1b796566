// The segments on which one rank works, with their means.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "signal/moments/held_samples.hpp"

namespace xorcube::signal::higher_order {

class Record {
 public:
  /// How the terms are divided among the ranks.
  enum class Cut : std::uint8_t { none, anywhere, between_segments };

  /// Collective. Throws on all ranks if a sample is not finite, or if the problem's sums could
  /// overflow.
  Record(Cube& cube, const Blocks& blocks, const Problem& problem, Cut cut);

  /// This rank's.
  Interval terms() const { return terms_; }
  /// The average of all segments' means, and the largest magnitude in them.
  double mean() const { return mean_; }
  double largest() const { return largest_; }

  /// Writes those `places` of a segment, less its mean unless plain moments are wanted. They may
  /// reach max_lag beyond this rank's terms.
  void copy(std::uint64_t segment, Interval places, double* out) const;

 private:
  /// Under a large offset a rounded mean is too coarse, so the rest of it is kept apart.
  struct Mean {
    double rounded = 0;
    double rest = 0;
  };

  Interval terms_on(int rank) const;
  std::vector<Interval> needs_of(int rank) const;
  void find_means(Cube& cube);
  void refuse_samples(Cube& cube, const Blocks& blocks) const;

  Problem problem_;
  Cut cut_;
  int ranks_;
  /// Whether ranks add up a segment together. With as many segments as ranks, each takes whole
  /// ones.
  bool segments_shared_;
  Interval terms_;
  HeldSamples held_;
  std::uint64_t first_segment_ = 0;
  std::vector<Mean> means_;
  double mean_ = 0;
  double largest_ = 0;
};

}  // namespace xorcube::signal::higher_order
