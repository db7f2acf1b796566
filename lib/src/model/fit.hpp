// Fits t = τ + μ·m to measured times.
//
// The fits minimise relative error, since the times span five orders of magnitude, under a loss
// that grows too slowly for an outlier to pull a line. Neither τ nor μ is ever negative. All take
// at least one sample, in ascending order of size and with positive times, and throw otherwise.
#pragma once

#include <span>
#include <vector>

#include <xorcube/profile.hpp>

namespace xorcube::model {

/// The single line through the shortest and the longest sizes: τ is the latency, and 1/μ the
/// sustained bandwidth. The sizes between follow protocols, caches and bursts, and would bend both.
Segment fit_line(std::span<const Sample> samples);

/// As many lines as the data can tell apart from its own noise.
std::vector<Segment> fit_segments(std::span<const Sample> samples);

/// For each sample, predicted / measured − 1, from segments fitted without it.
std::vector<double> held_out_errors(std::span<const Sample> samples);

/// Bootstrap intervals for the single line, and the sizes of the held-out errors.
Accuracy assess_fit(std::span<const Sample> samples);

/// The value with a share `q` of the others below it, rounding down. `values` is not empty.
double quantile(std::vector<double> values, double q);

/// The lower of the middle two, where there are two: disturbances only ever add time.
inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace xorcube::model
