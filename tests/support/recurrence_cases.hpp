// Inputs and references for tests of x[i] = a[i]·x[i−1] + b[i].
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace xorcube::test {

template <class T>
std::vector<T> uniform(std::size_t count, double low, double high, unsigned seed) {
  std::mt19937_64 random{seed};
  std::uniform_real_distribution draw{low, high};
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(draw(random));
  return values;
}

template <class T>
struct RecurrenceCase {
  std::vector<T> a;
  std::vector<T> b;
  T x0 = 0;

  template <class Precision = T>
  std::vector<Precision> serial() const {
    std::vector<Precision> x;
    Precision previous = x0;
    for (std::size_t i = 0; i < b.size(); ++i) x.push_back(previous = a[i] * previous + b[i]);
    return x;
  }
};

/// The largest difference, or NaN if any is.
template <class T, class Exact>
double largest_error(const std::vector<T>& x, const std::vector<Exact>& truth) {
  double largest = 0;
  for (std::size_t i = 0; i < x.size() && !std::isnan(largest); ++i) {
    largest = std::max(static_cast<double>(std::abs(Exact(x[i]) - truth[i])), largest);
  }
  return largest;
}

/// Cases that the vector path takes: decaying, with zeros, with poles near ±1, and growing.
template <class T>
std::vector<RecurrenceCase<T>> tame_recurrences(std::size_t n) {
  const auto noise = uniform<T>(n, -1, 1, 1);
  const auto pole = [&](double a) {
    return RecurrenceCase<T>{std::vector<T>(n, static_cast<T>(a)), noise, 100};
  };
  auto with_zeros = uniform<T>(n, 0.5, 1, 2);
  for (std::size_t i = 0; i < n; i += 37) with_zeros[i] = 0;
  return {{uniform<T>(n, -1, 1, 3), noise, 3},
          {with_zeros, noise, -2},
          {uniform<T>(n, 0.9999, 1.0001, 4), noise, 1},
          pole(0),
          pole(0.01),
          pole(0.97),
          pole(-0.9999),
          pole(1 - 3e-7),
          pole(1 - 1e-9),
          pole(1),
          {std::vector<T>(n, static_cast<T>(1 + 10 / (static_cast<double>(n) + 10))),
           uniform<T>(n, 0, 1, 5), 1}};
}

}  // namespace xorcube::test
