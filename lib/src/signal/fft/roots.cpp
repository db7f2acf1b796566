#include "signal/fft/roots.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace xorcube::signal {
namespace {

/// Whole quarter turns are taken out first, which makes those roots exact.
std::complex<long double> root(std::uint64_t power, std::uint64_t n) {
  const std::uint64_t quarters = (4 * power + n / 2) / n;
  const auto rest = static_cast<long double>(static_cast<std::int64_t>(4 * power - quarters * n));
  const long double angle = std::numbers::pi_v<long double> / 2 * rest / n;
  std::complex<long double> value{std::cos(angle), -std::sin(angle)};
  for (std::uint64_t turn = 0; turn < quarters; ++turn) value = {value.imag(), -value.real()};
  return value;
}

}  // namespace

Roots::Roots(std::uint64_t n) : fine_bits_{static_cast<int>(std::bit_width(n) - 1) / 2} {
  const std::uint64_t step = std::uint64_t{1} << fine_bits_;
  for (std::uint64_t power = 0; power < n; power += step) coarse_.emplace_back(root(power, n));
  for (std::uint64_t power = 0; power < step; ++power) fine_.emplace_back(root(power, n) - 1.0L);
}

}  // namespace xorcube::signal
