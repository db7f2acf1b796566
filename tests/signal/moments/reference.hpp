// The definitions, term by term, in extended precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include <xorcube/moments.hpp>

namespace xorcube::test {

using Lags = std::vector<std::int64_t>;

/// Skewed, so that no order vanishes.
inline std::vector<double> skewed_noise(std::size_t count, unsigned seed, double offset = 0) {
  std::mt19937 random{seed};
  std::vector<double> x(count);
  for (double& sample : x) sample = offset + std::pow(std::ldexp(random(), -31), 2) - 1;
  return x;
}

class Definition {
 public:
  Definition(const std::vector<double>& x, const signal::MomentOptions& options)
      : options_{options}, length_(options.segments.length.value_or(x.size())) {
    for (auto start = x.begin(); x.end() - start >= length_;
         start += length_ - options.segments.overlap) {
      std::vector<long double>& segment = segments_.emplace_back(start, start + length_);
      const long double mean = mean_of(segment);
      mean_ += mean;
      if (options.statistic == signal::Statistic::moments) continue;
      for (long double& sample : segment) sample -= mean;
      const long double rest = mean_of(segment);
      for (long double& sample : segment) sample -= rest;
    }
  }

  long double operator()(const Lags& lags) const {
    if (options_.statistic != signal::Statistic::cumulants) return moment(lags);
    if (lags.empty()) return mean_ / segments_.size();
    if (lags.size() < 3) return moment(lags);
    const auto a = lags[0], b = lags[1], c = lags[2];
    return moment(lags) - moment({a}) * moment({b - c}) - moment({b}) * moment({a - c}) -
           moment({c}) * moment({a - b});
  }

  /// The size of a term, to which errors are relative.
  double scale(int order) const { return std::pow(static_cast<double>(moment({0})), order / 2.0); }

  const std::vector<std::vector<long double>>& segments() const { return segments_; }

 private:
  static long double mean_of(const std::vector<long double>& samples) {
    long double sum = 0;
    for (const long double sample : samples) sum += sample;
    return sum / samples.size();
  }

  long double moment(const Lags& lags) const {
    std::int64_t begin = 0, end = length_;
    for (const std::int64_t lag : lags) {
      begin = std::max(begin, -lag);
      end = std::min(end, length_ - lag);
    }
    long double sum = 0;
    for (const auto& x : segments_) {
      for (std::int64_t n = begin; n < end; ++n) {
        long double product = x[n];
        for (const std::int64_t lag : lags) product *= x[n + lag];
        sum += product;
      }
    }
    return sum / segments_.size() / (options_.unbiased ? end - begin : length_);
  }

  signal::MomentOptions options_;
  std::int64_t length_;
  std::vector<std::vector<long double>> segments_;
  long double mean_ = 0;
};

/// The lags of an entry of the packed array, found by counting off planes and rows.
inline Lags packed_lags(int order, std::int64_t index) {
  Lags lags;
  for (; order >= 3; --order) {
    const auto size = [order](auto lag) {
      return order == 3 ? lag + 1 : (lag + 1) * (lag + 2) / 2;
    };
    std::int64_t lag = 0;
    while (index >= size(lag)) index -= size(lag++);
    lags.push_back(lag);
  }
  if (order == 2) lags.push_back(index);
  return lags;
}

}  // namespace xorcube::test
