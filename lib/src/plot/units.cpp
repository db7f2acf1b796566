#include "plot/units.hpp"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>
#include <string_view>

namespace xorcube::plot {
namespace {

/// `value` is in the first of `units`, and each is `step` times the one before.
std::string with_unit(double value, double step, std::initializer_list<std::string_view> units) {
  if (!std::isfinite(value) || value == 0) return format_number(value);
  const auto* unit = units.begin();
  for (; std::abs(value) >= step - 0.5 && unit + 1 != units.end(); ++unit) value /= step;
  return fmt::format("{} {}", format_number(value), *unit);
}

}  // namespace

std::string format_number(double value) {
  if (std::isinf(value)) return value > 0 ? "∞" : "-∞";
  const bool whole = std::abs(value) >= 100 && std::abs(value) < 1e7;
  return whole ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string format_seconds(double seconds) {
  return with_unit(seconds * 1e12, 1000, {"ps", "ns", "µs", "ms", "s"});
}

std::string format_bytes(double bytes) {
  return with_unit(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string format_bandwidth(double bytes_per_second) {
  return with_unit(bytes_per_second, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
}

std::string format_count(double count, std::string_view noun) {
  return fmt::format("{} {}{}", format_number(count), noun, count == 1 ? "" : "s");
}

std::string format_percent(double fraction) {
  return format_number(std::round(fraction * 1000) / 10 + 0.0) + "%";  // adding 0 turns -0 into 0
}

}  // namespace xorcube::plot
