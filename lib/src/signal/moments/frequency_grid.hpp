#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string_view>

#include <xorcube/bispectrum.hpp>

#include "array/layout.hpp"

namespace xorcube::signal::higher_order {

inline void require_sample_rate(std::string_view call, double rate) {
  if (std::isfinite(rate) && rate > 0) return;
  throw Error{fmt::format("{}: the sample rate must be positive and finite, not {}", call, rate)};
}

/// With zeros in the rows that `Layout::even` gives this rank.
template <class T>
FrequencyGrid<T> empty_grid(const Cube& cube, std::size_t n, double sample_rate) {
  const Layout rows = Layout::even(n, cube.size());
  FrequencyGrid<T> grid{std::vector<double>(n), rows.begin(cube.rank()),
                        std::vector<T>(rows.count(cube.rank()) * n)};
  const auto count = static_cast<double>(n);
  for (std::size_t k = 0; k < n; ++k) {
    grid.frequencies[k] = (static_cast<double>(k) - (2 * k < n ? 0 : count)) * sample_rate / count;
  }
  return grid;
}

}  // namespace xorcube::signal::higher_order
