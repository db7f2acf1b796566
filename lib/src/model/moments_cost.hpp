// What the two partitions of higher-order moments cost. The choice and the prediction both come
// from here, and depend only on what all ranks know.
#pragma once

#include <functional>

#include "model/paper_cube.hpp"

namespace xorcube {

struct MomentsLoad {
  int ranks = 1;
  int order = 3;
  double max_lag = 0;
  double samples = 0;
  double segments = 1;
  double segment_length = 0;
  double entries = 0;  ///< of the packed result
};

struct MomentsPrices {
  /// Every rank swaps so many bytes with its neighbour in that dimension.
  std::function<double(int dimension, double bytes)> exchange;
  double multiply_add = 0;  ///< seconds
};

/// A multiply-add in the Hankel kernel takes about as long as combining so many bytes.
inline constexpr double bytes_per_multiply_add = 1.5;

struct MomentsCost {
  double by_lags = 0;  ///< seconds
  double by_samples = 0;
  /// If not, summing the whole result on every rank would take more memory than the lags'
  /// partition.
  bool samples_eligible = true;

  bool prefers_samples() const { return samples_eligible && by_samples <= by_lags; }
  double seconds() const { return prefers_samples() ? by_samples : by_lags; }
};

MomentsCost moments_cost(const MomentsPrices& prices, const MomentsLoad& load);

/// For `xorcube predict`: order 3, for all lags up to 1,023, in the partition that would be chosen.
double moments_seconds(const PaperCube& cube, double block);

}  // namespace xorcube
