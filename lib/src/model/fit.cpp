// A line of least absolute error passes through two of its points, or through one if τ or μ rests
// at zero. So there are only O(n²) lines worth trying, and dynamic programming finds the best
// sequence of them in O(n³), with no starting guess and no iteration that could fail to converge.
#include "model/fit.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <random>

#include <xorcube/error.hpp>

namespace xorcube::model {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Any two samples lie on a line, so it takes three to show one.
constexpr std::size_t shortest_run = 3;
/// The single line rests on the sizes within this factor of the shortest and of the longest.
constexpr double end_span = 8;
/// Caches bend a curve by about this much there, so only worse samples are outliers to it.
constexpr double line_outlier_scale = 0.25;
/// However clean the data, differences below this do not deserve a segment.
constexpr double least_noise = 0.01;
constexpr std::size_t folds = 4;
constexpr int resamples = 200;

double size_of(const Sample& sample) { return static_cast<double>(sample.bytes); }

double log_error(double predicted, double measured) {
  return std::abs(std::log(predicted / measured));
}

struct Candidate {
  Segment line;
  std::vector<double> losses;  ///< one per sample
};

void require_usable(std::span<const Sample> samples) {
  const auto positive = [](const Sample& s) { return s.seconds > 0 && s.seconds < infinity; };
  if (samples.empty() || !std::ranges::all_of(samples, positive) ||
      !std::ranges::is_sorted(samples, {}, &Sample::bytes)) {
    throw Error{"a fit needs positive times in ascending order of size"};
  }
}

/// Beyond a relative error of `outlier_scale`, a sample's pull on a line fades.
std::vector<Candidate> candidates_for(std::span<const Sample> samples, double outlier_scale) {
  std::vector<Candidate> candidates;
  const auto consider = [&](double tau, double mu) {
    if (tau < 0 || mu < 0) return;
    Candidate& candidate = candidates.emplace_back(Candidate{{0, tau, mu}});
    candidate.losses.reserve(samples.size());
    for (const Sample& sample : samples) {
      const double error = log_error(tau + mu * size_of(sample), sample.seconds);
      candidate.losses.push_back(outlier_scale * std::log1p(std::min(error, 1e3) / outlier_scale));
    }
  };
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Sample& a = samples[i];
    consider(a.seconds, 0);
    if (a.bytes > 0) consider(0, a.seconds / size_of(a));
    for (const Sample& b : samples.subspan(i + 1)) {
      if (b.bytes == a.bytes) continue;
      const double mu = (b.seconds - a.seconds) / (size_of(b) - size_of(a));
      consider(a.seconds - mu * size_of(a), mu);
    }
  }
  return candidates;
}

std::vector<Sample> ends_of(std::span<const Sample> samples) {
  std::vector<Sample> ends;
  std::ranges::copy_if(samples, std::back_inserter(ends), [&](const Sample& sample) {
    return size_of(sample) <= end_span * size_of(samples.front()) ||
           size_of(sample) * end_span >= size_of(samples.back());
  });
  return ends;
}

Segment best_line(const std::vector<Candidate>& candidates, const std::vector<double>& weights) {
  Segment best;
  double least = infinity;
  for (const auto& [line, losses] : candidates) {
    const double loss = std::transform_reduce(losses.begin(), losses.end(), weights.begin(), 0.0);
    if (loss < least) {
      least = loss;
      best = line;
    }
  }
  return best;
}

/// How far a typical sample lies from the chord between its neighbours. The median is blind to the
/// few samples at a change of protocol.
double noise_of(std::span<const Sample> samples) {
  std::vector<double> errors;
  for (std::size_t i = 1; i + 1 < samples.size(); ++i) {
    const Sample& before = samples[i - 1];
    const Sample& after = samples[i + 1];
    const double along =
        (size_of(samples[i]) - size_of(before)) / std::max(size_of(after) - size_of(before), 1.0);
    errors.push_back(
        log_error(std::lerp(before.seconds, after.seconds, along), samples[i].seconds));
  }
  return errors.empty() ? least_noise : std::max(median(errors), least_noise);
}

/// The best way found to cover the samples before some index, and its last segment.
struct Cover {
  double cost = infinity;
  std::size_t first = 0;
  Segment line;
};

std::vector<Cover> best_covers(std::span<const Sample> samples) {
  const std::size_t n = samples.size();
  const std::size_t run = std::min(shortest_run, n);
  const double noise = noise_of(samples);
  // Schwarz's criterion: a segment adds τ, μ and a boundary, which is free to roam and counts
  // twice.
  const double penalty = 2 * std::log(static_cast<double>(n)) * noise;

  std::vector<Cover> covers(n + 1);
  covers[0].cost = 0;
  const std::vector<Candidate> candidates = candidates_for(samples, 4 * noise);
  std::vector<Cover> ending_in(candidates.size());  // the best cover whose last line is that one
  for (std::size_t end = run; end <= n; ++end) {
    const std::size_t first = end - run;
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      const auto& [line, losses] = candidates[c];
      const double started =
          std::accumulate(losses.data() + first, losses.data() + end, covers[first].cost + penalty);
      Cover& cover = ending_in[c];
      cover.cost += losses[end - 1];
      if (started < cover.cost) cover = {started, first, line};
      if (cover.cost < covers[end].cost) covers[end] = cover;
    }
  }
  return covers;
}

/// Midway on a log scale, and past `below`.
std::size_t boundary_between(const Sample& below, const Sample& above) {
  const auto middle = static_cast<std::size_t>(std::sqrt(size_of(below) * size_of(above)));
  return std::max(middle, below.bytes + 1);
}

Interval interval_around(double estimate, const std::vector<double>& resampled) {
  return {std::min(estimate, quantile(resampled, 0.025)),
          std::max(estimate, quantile(resampled, 0.975))};
}

}  // namespace

double quantile(std::vector<double> values, double q) {
  const auto at = values.begin() + std::ptrdiff_t(q * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

Segment fit_line(std::span<const Sample> samples) {
  require_usable(samples);
  const std::vector<Sample> ends = ends_of(samples);
  return best_line(candidates_for(ends, line_outlier_scale), std::vector(ends.size(), 1.0));
}

std::vector<Segment> fit_segments(std::span<const Sample> samples) {
  require_usable(samples);
  const std::vector<Cover> covers = best_covers(samples);
  std::vector<Segment> segments;
  for (std::size_t end = samples.size(); end > 0; end = covers[end].first) {
    const std::size_t first = covers[end].first;
    Segment segment = covers[end].line;
    if (first > 0) segment.from_bytes = boundary_between(samples[first - 1], samples[first]);
    segments.insert(segments.begin(), segment);
  }
  return segments;
}

std::vector<double> held_out_errors(std::span<const Sample> samples) {
  require_usable(samples);
  std::vector<double> errors(samples.size());
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::vector<Sample> kept;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (i % folds != fold) kept.push_back(samples[i]);
    }
    if (kept.empty()) continue;
    const std::vector<Segment> segments = fit_segments(kept);
    for (std::size_t i = fold; i < samples.size(); i += folds) {
      errors[i] = seconds_for(segments, size_of(samples[i])) / samples[i].seconds - 1;
    }
  }
  return errors;
}

Accuracy assess_fit(std::span<const Sample> samples) {
  require_usable(samples);
  const std::vector<Sample> ends = ends_of(samples);
  const std::vector<Candidate> candidates = candidates_for(ends, line_outlier_scale);
  std::vector<double> weights(ends.size(), 1.0);
  const Segment line = best_line(candidates, weights);

  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same samples give the same intervals
  std::mt19937 random;
  std::vector<double> taus;
  std::vector<double> mus;
  for (int resample = 0; resample < resamples; ++resample) {
    std::ranges::fill(weights, 0.0);
    for (std::size_t draw = 0; draw < ends.size(); ++draw) ++weights[random() % weights.size()];
    const Segment resampled = best_line(candidates, weights);
    taus.push_back(resampled.tau);
    mus.push_back(resampled.mu);
  }

  std::vector<double> errors = held_out_errors(samples);
  for (double& error : errors) error = std::abs(error);
  return {interval_around(line.tau, taus), interval_around(line.mu, mus), median(errors),
          std::ranges::max(errors)};
}

}  // namespace xorcube::model
