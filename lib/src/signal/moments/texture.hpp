// The error of a transform is a few roundings of the norms of what it correlates, and that of
// products is a few roundings of one sum's own terms. The samples decide whether those differ.
#pragma once

#include <span>

namespace xorcube::signal::higher_order {

/// While the product of the norms is at most this, a transform's error is far below a half, and so
/// rounding gives the exact sums of whole numbers.
inline constexpr double roundable = 0x1p45;

/// From here on, a double does not hold every whole number.
inline constexpr double first_inexact = 0x1p53;

struct Norms {
  double largest = 0;    ///< in magnitude
  double euclidean = 0;  ///< also where the squares would underflow
};

Norms norms_of(std::span<const double> values);

bool are_whole(std::span<const double> samples);

/// Whether none stands far above the rest, and nowhere are many far below. Then at any lags, a good
/// part of the terms have about the size that the norms suggest.
bool are_steady(std::span<const double> samples, Norms norms);

}  // namespace xorcube::signal::higher_order
