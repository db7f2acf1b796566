// What the benchmarks of moments measure against.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace xorcube::bench {

/// Every lag of orders 1 to 3 or 4, on one core, by the order recursion of Kalamatianos and
/// Manolakos: each product is one of the order below times a sample.
class OrderRecursiveLoop {
 public:
  OrderRecursiveLoop(int order, std::span<const double> samples) : order_{order}, x_{samples} {}

  void run();
  /// The packed moments of an order.
  const std::vector<double>& operator[](int order) const { return moments_[order - 1]; }

 private:
  int order_;
  std::span<const double> x_;
  std::array<std::vector<double>, 4> moments_;
};

/// The most bytes that this process has had resident since the reset, which may fail.
double peak_memory();
bool reset_peak_memory();

}  // namespace xorcube::bench
