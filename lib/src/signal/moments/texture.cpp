#include "signal/moments/texture.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "kernels/spectra.hpp"

namespace xorcube::signal::higher_order {

Norms norms_of(std::span<const double> values) {
  const double largest = kernels::sum_deviations(values, 0).largest;
  const double scale = 1 / std::max(largest, std::numeric_limits<double>::min());
  const double squares =
      std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                            [scale](double value) { return (value * scale) * (value * scale); });
  return {largest, std::sqrt(squares) / scale};
}

bool are_whole(std::span<const double> samples) {
  return std::ranges::all_of(
      samples, [](double x) { return std::abs(x) < first_inexact && x == std::rint(x); });
}

bool are_steady(std::span<const double> samples, Norms norms) {
  constexpr double farthest_above = 10;
  constexpr double far_below = 16;
  const double typical = norms.euclidean / std::sqrt(static_cast<double>(samples.size()));
  if (norms.largest > farthest_above * typical) return false;

  const std::size_t window = std::min<std::size_t>(samples.size(), 128);
  const auto is_faint = [faint = typical / far_below](double x) { return std::abs(x) < faint; };
  for (std::size_t begin = 0; begin < samples.size(); begin += window) {
    const std::span part = samples.subspan(std::min(begin, samples.size() - window), window);
    // A term has up to four factors, so a quarter could reach every term.
    if (5 * std::ranges::count_if(part, is_faint) > std::ssize(part)) return false;
  }
  return true;
}

}  // namespace xorcube::signal::higher_order
