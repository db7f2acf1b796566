#include "model/moments_cost.hpp"

#include <algorithm>
#include <cmath>

#include "topology/bits.hpp"

namespace xorcube {
namespace {

// Times, in multiply-adds.

/// Two passes for the mean, and a copy.
constexpr double per_sample = 24;
/// Forming a row's weight, and the lanes that overhang its end.
constexpr double per_weight = 4;
/// A sample's part in a row's transforms.
constexpr double per_transformed = 40;
/// Writing an entry of the result, or adding another rank's to it.
constexpr double per_entry = 16;

/// Below this, it does not matter which partition takes less memory.
constexpr double few_entries = 1 << 20;

/// Σ term(i) for 0 ≤ i < count, from a few of the terms.
template <class Term>
double sum_over(double count, Term term) {
  const int points = static_cast<int>(std::min(std::ceil(count), 16.0));
  const double step = count / points;
  double sum = 0;
  for (int point = 0; point < points; ++point) sum += term((point + 0.5) * step - 0.5);
  return sum * step;
}

/// By products or by transforms.
double row_work(const MomentsLoad& load, double width, double terms) {
  return std::min((width + per_weight) * terms, per_transformed * (terms + load.max_lag + 64));
}

/// All rows, over the first `terms` of one segment.
double segment_work(const MomentsLoad& load, double terms) {
  if (load.order < 3) return row_work(load, load.max_lag + 1, terms);
  return sum_over(load.max_lag + 1, [&](double plane) {
    const double own = std::min(terms, load.segment_length - plane);
    if (load.order == 3) return row_work(load, plane + 1, own);
    return sum_over(plane + 1, [&](double lag) { return row_work(load, lag + 1, own); });
  });
}

/// An all-gather of `bytes` in all by doubling, or its mirror image, a reduce-scatter.
double doubling(const MomentsPrices& prices, int ranks, double bytes) {
  double seconds = 0;
  for (int dimension = 0; dimension < ceil_log2(ranks); ++dimension) {
    seconds += prices.exchange(dimension, std::ldexp(bytes / ranks, dimension));
  }
  return seconds;
}

}  // namespace

MomentsCost moments_cost(const MomentsPrices& prices, const MomentsLoad& load) {
  const double ranks = load.ranks;
  const double length = load.segment_length;
  const double terms = load.segments * length;
  // Comparing options, finding the means, and agreeing that no rank has failed.
  const double agreements = 8 * doubling(prices, load.ranks, 0);

  const double dealt = load.order < 3 ? row_work(load, (load.max_lag + 1) / ranks, length)
                                      : segment_work(load, length) / ranks;
  const double lags_work =
      per_sample * terms + load.segments * dealt + per_entry * load.entries / ranks;

  // The first rank has the most, since no lag takes its terms beyond the end of a segment.
  const double parts = std::max(1.0, load.segments / ranks);
  const double samples_work = per_sample * terms / ranks +
                              parts * segment_work(load, std::min(length, terms / ranks)) +
                              per_entry * load.entries * (2 - 1 / ranks);
  const double halo = load.ranks > 1 ? prices.exchange(0, load.max_lag * sizeof(double)) : 0;

  return {
      .by_lags = agreements + prices.multiply_add * lags_work +
                 doubling(prices, load.ranks, load.samples * sizeof(double)),
      .by_samples = agreements + prices.multiply_add * samples_work + halo +
                    doubling(prices, load.ranks, load.entries * sizeof(double)),
      .samples_eligible = load.ranks == 1 || load.entries <= std::max(few_entries, load.samples)};
}

double moments_seconds(const PaperCube& cube, double block) {
  const double samples = std::max(1.0, block / sizeof(double) * cube.size());
  const double planes = std::min(samples, 1024.0);
  const MomentsPrices prices{
      [&](int dimension, double bytes) { return cube.exchange(dimension, bytes); },
      cube.model().seconds(Cost{.combined = bytes_per_multiply_add})};
  const MomentsLoad load{.ranks = cube.size(),
                         .max_lag = planes - 1,
                         .samples = samples,
                         .segment_length = samples,
                         .entries = planes * (planes + 1) / 2};
  return moments_cost(prices, load).seconds();
}

}  // namespace xorcube
